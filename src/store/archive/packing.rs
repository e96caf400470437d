//! zstd compression for the archive. Creating a context costs as much as compressing a short text, so each thread
//! reuses one.

use std::cell::RefCell;

use zstd::zstd_safe::{CCtx, CParameter, DCtx, ErrorCode, compress_bound, get_error_name};

use crate::base::error::{Result, failure};

const LEVEL: i32 = 3;

thread_local! {
    static PACKER: RefCell<CCtx<'static>> = RefCell::new(packer());
    static UNPACKER: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// A context with tables half the level's usual size. They stay in the CPU cache and compress logs nearly as well.
fn packer() -> CCtx<'static> {
    let mut context = CCtx::create();
    for parameter in [CParameter::CompressionLevel(LEVEL), CParameter::HashLog(16), CParameter::ChainLog(15)] {
        context.set_parameter(parameter).expect("the parameters are within zstd's bounds");
    }
    context
}

/// Compresses `bytes` into one frame, using `prefix` as a dictionary.
pub fn compress(bytes: &[u8], prefix: &[u8]) -> Result<Vec<u8>> {
    let mut data = Vec::with_capacity(compress_bound(bytes.len()));
    let packed = if prefix.is_empty() {
        PACKER.with_borrow_mut(|context| context.compress2(&mut data, bytes))
    } else {
        // A context borrows its prefix, so the thread's long-lived one cannot be used.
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

/// Decompresses one frame of at most `size` bytes. `prefix` must be the one that it was compressed with.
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

fn named(code: ErrorCode) -> crate::base::error::Error {
    failure!(get_error_name(code))
}
