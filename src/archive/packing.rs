//! The zstd frames of the archive. Setting zstd up costs as much as packing a short text, so each thread does it once.

use std::cell::RefCell;

use anyhow::{Result, anyhow};
use zstd::zstd_safe::{CCtx, CParameter, DCtx, ErrorCode, compress_bound, get_error_name};

const LEVEL: i32 = 3;

thread_local! {
    static PACKER: RefCell<CCtx<'static>> = RefCell::new(packer());
    static UNPACKER: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// With tables of half the level's size, which stay in the processor's cache and pack logs nearly as well.
fn packer() -> CCtx<'static> {
    let mut context = CCtx::create();
    for parameter in [CParameter::CompressionLevel(LEVEL), CParameter::HashLog(16), CParameter::ChainLog(15)] {
        context.set_parameter(parameter).expect("the parameters are within zstd's bounds");
    }
    context
}

/// One frame, which may refer to `prefix` as if that came before `bytes`.
pub fn compress(bytes: &[u8], prefix: &[u8]) -> Result<Vec<u8>> {
    let mut data = Vec::with_capacity(compress_bound(bytes.len()));
    let packed = if prefix.is_empty() {
        PACKER.with_borrow_mut(|context| context.compress2(&mut data, bytes))
    } else {
        // A context cannot outlive a prefix that it was given.
        let mut context = CCtx::create();
        context
            .set_parameter(CParameter::CompressionLevel(LEVEL))
            .and_then(|_| context.ref_prefix(prefix))
            .and_then(|_| context.compress2(&mut data, bytes))
    };
    packed.map_err(named)?;
    data.shrink_to_fit();
    Ok(data)
}

/// Unpacks one frame of at most `size` bytes that was compressed after `prefix`.
pub fn decompress(data: &[u8], prefix: &[u8], size: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size);
    let unpacked = if prefix.is_empty() {
        UNPACKER.with_borrow_mut(|context| context.decompress(&mut bytes, data))
    } else {
        let mut context = DCtx::create();
        context.ref_prefix(prefix).and_then(|_| context.decompress(&mut bytes, data))
    };
    unpacked.map_err(named)?;
    Ok(bytes)
}

fn named(code: ErrorCode) -> anyhow::Error {
    anyhow!(get_error_name(code))
}
