# Scans and lints the vault, and keeps its site as an artifact. README.md explains the two variables.
name: vault

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  check:
    if: vars.MEMVAULT_SOURCE != ''
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install memvault
        env:
          SOURCE: ${{ vars.MEMVAULT_SOURCE }}
        # A bare name would fetch whatever someone has published under it.
        run: |
          case "$SOURCE" in
            git+https://* | git+ssh://* | https://*) python -I -m pip install "$SOURCE" ;;
            *) echo "MEMVAULT_SOURCE must be a git+https, git+ssh or https URL" >&2; exit 1 ;;
          esac
      - name: Scan every commit
        run: memvault scan --history .
      - name: Lint
        run: memvault lint --vault .
      - name: Build the site
        run: memvault site build --vault . --out "$RUNNER_TEMP/site"
      - uses: actions/upload-artifact@v7
        with:
          name: site
          path: ${{ runner.temp }}/site
          retention-days: 7

  deploy:
    if: vars.MEMVAULT_DEPLOY_PAGES == 'true' && github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    needs: check
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: site
          path: site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5
