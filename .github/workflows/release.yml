name: Release

# A tag makes a draft release. A manual run only builds.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2022, suffix: .exe }
          - { platform: win32-arm64, runner: windows-11-arm, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      BINARY: looplens${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Build the server
        run: cargo build --release --locked --package looplens
      - name: Try it
        run: target/release/"$BINARY" order docs/examples/order.js
      - name: Package the binary and the extension
        run: |
          mkdir packages
          tar -czf "packages/looplens-$PLATFORM.tar.gz" LICENSE -C target/release "$BINARY"
          npm ci --prefix editors/vscode --ignore-scripts
          node editors/vscode/package.mjs --server "target/release/$BINARY" --target "$PLATFORM" \
            --out "packages/looplens-$PLATFORM.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: packages/

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: packages
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
