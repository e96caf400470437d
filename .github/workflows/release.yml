name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu, binary: session-memory }
          - { runner: macos-latest, target: aarch64-apple-darwin, binary: session-memory }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, binary: session-memory.exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: ${{ matrix.binary }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          cargo +stable build --profile dist --locked --target "$TARGET"
          cp "target/$TARGET/dist/$BINARY" .
      - name: Import and search the fixtures
        env:
          SESSION_MEMORY_HOME: ${{ runner.temp }}/session-memory
        run: |
          "./$BINARY" sync --from fixtures/home
          "./$BINARY" search "byte order mark" | grep -F "Import books from CSV"
      - name: Pack
        run: tar -czf "session-memory-$TARGET.tar.gz" "$BINARY" README.md LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: session-memory-*.tar.gz

  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz SHA256SUMS
