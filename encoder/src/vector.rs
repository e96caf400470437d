//! A vector as it is stored: a signed byte for each value, and then the `f32` that scales them to a length of 1.

use anyhow::{Result, ensure};

pub fn quantize(values: &[f32]) -> Result<Vec<u8>> {
    ensure!(values.iter().all(|value| value.is_finite()), "the model's output is not a number");
    let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let mut bytes: Vec<_> =
        values.iter().map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned()).collect();
    let scale = (dot(&bytes, &bytes).max(1) as f32).sqrt().recip();
    bytes.extend(scale.to_le_bytes());
    Ok(bytes)
}

/// The cosine of two vectors. `None` if they differ in length, and so are not of one model.
pub fn similarity(a: &[u8], b: &[u8]) -> Option<f32> {
    let ((a, a_scale), (b, b_scale)) = (a.split_last_chunk()?, b.split_last_chunk()?);
    (a.len() == b.len()).then(|| dot(a, b) as f32 * f32::from_le_bytes(*a_scale) * f32::from_le_bytes(*b_scale))
}

fn dot(a: &[u8], b: &[u8]) -> i32 {
    a.iter().zip(b).map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed())).sum()
}
