//! TLS for the HTTP client, which is built without a provider of its own.

/// Call it before making a client.
pub fn install_provider() {
    // This fails only where a provider is installed already.
    #[expect(deprecated, reason = "ring has no post-quantum TLS, but pushed objects are encrypted so themselves")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
