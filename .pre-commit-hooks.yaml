- id: memvault-scan
  name: memvault scan
  description: Refuse keys, tokens and passwords, also when stated in English or Chinese prose.
  entry: memvault scan
  args: [--]  # so that no file's name is taken for an option
  language: python
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
