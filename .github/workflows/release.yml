# A tag such as v0.1.0 drafts a release, with a wheel and an archive for each platform.
# Started by hand, it tests and builds, and releases nothing.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: release-${{ github.ref }}

jobs:
  test:
    name: Test on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15]
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update
      - run: cargo +stable test --locked

  build:
    name: Build for ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, native: true }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, native: true }
          - { target: x86_64-apple-darwin, runner: macos-15, native: false }
          - { target: aarch64-apple-darwin, runner: macos-15, native: true }
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Build the wheel
        uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: stable
          args: --release --out wheels

      # So the wheel and the archive hold the same bytes.
      - name: Pack the wheel's binary as an archive
        run: |
          unzip -j wheels/*.whl '*/scripts/aas' -d "$RUNNER_TEMP/wheel"
          .ci/archive "$RUNNER_TEMP/wheel/aas" "$TARGET" dist
          cp wheels/*.whl dist

      - name: Run the demo from the archive
        if: matrix.native
        run: |
          tar -xzf "dist/aas-$TARGET.tar.gz" -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/aas" demo "$RUNNER_TEMP/demo"

      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    name: Draft the release
    if: github.event_name == 'push'
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write # to create the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true

      # The action finds its release by the version in Cargo.toml.
      - name: Hold the tag to the binary's version
        run: |
          tar -xzf dist/aas-x86_64-unknown-linux-gnu.tar.gz
          test "$(./aas --version)" = "aas ${GITHUB_REF_NAME#v}"

      - name: List the checksums
        working-directory: dist
        run: sha256sum -- *.tar.gz *.whl > SHA256SUMS

      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes
