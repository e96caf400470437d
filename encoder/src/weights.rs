//! Reads tensors from a safetensors file as they are needed. The file stays in the system's cache, so nothing is
//! loaded ahead, and of the word table, which is most of a model, only the rows of a text's own tokens are read.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use safetensors::Dtype;
use safetensors::tensor::Metadata;

pub const FILE: &str = "model.safetensors";

pub struct Weights {
    path: PathBuf,
    tensors: Metadata,
    /// Where the header ends.
    data_start: u64,
}

impl Weights {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let (mut file, mut length) = (File::open(&path)?, [0; 8]);
        file.read_exact(&mut length).context("it has no header")?;
        let (length, size) = (u64::from_le_bytes(length), file.metadata()?.len());
        let header = std::io::BufReader::new(file.take(length));
        let tensors: Metadata = serde_json::from_reader(header).context("its header is not valid")?;
        let data_start = length.saturating_add(8);
        ensure!(
            size.checked_sub(data_start) == Some(tensors.data_len() as u64),
            "it is not of the size that it states"
        );
        Ok(Self { path, tensors, data_start })
    }

    /// Each thread needs its own.
    pub fn reader(&self) -> Result<Reader<'_>> {
        Ok(Reader { weights: self, file: File::open(&self.path)?, values: Vec::new() })
    }
}

pub struct Reader<'a> {
    weights: &'a Weights,
    file: File,
    /// Used again for each tensor, so that it stays in the processor's cache.
    values: Vec<f32>,
}

impl Reader<'_> {
    /// Some rows of a matrix that must have `width` columns. A vector counts as one row.
    pub fn rows(&mut self, name: &str, rows: Range<usize>, width: usize) -> Result<&[f32]> {
        let tensor = self.weights.tensors.info(name).with_context(|| format!("it has no tensor {name}"))?;
        ensure!(tensor.dtype == Dtype::F32, "{name} is of type {:?}, and only F32 is supported", tensor.dtype);
        let fits =
            tensor.shape.last() == Some(&width) && tensor.shape.iter().rev().skip(1).product::<usize>() >= rows.end;
        ensure!(fits, "the shape of {name}, {:?}, does not fit config.json and tokenizer.json", tensor.shape);
        let (start, length) = (tensor.data_offsets.0 + rows.start * width * size_of::<f32>(), rows.len() * width);
        self.values.resize(length.max(self.values.len()), 0.0);
        self.file.seek(SeekFrom::Start(self.weights.data_start + start as u64))?;
        self.file.read_exact(bytemuck::cast_slice_mut(&mut self.values[..length]))?;
        Ok(&self.values[..length])
    }

    pub fn vector(&mut self, name: &str, length: usize) -> Result<Vec<f32>> {
        Ok(self.rows(name, 0..1, length)?.to_vec())
    }
}

const _: () = assert!(cfg!(target_endian = "little"), "the file's values are read as they are");
