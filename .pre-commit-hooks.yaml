- id: fieldtape-audit
  name: fieldtape audit
  description: Refuse new typed doubles, edited cassettes and secrets. Age is left to a scheduled run.
  entry: fieldtape audit
  args: ["--fail-on", "secret,broken,edited,unsigned,typed"]
  language: python
  files: \.(py|ya?ml|toml|json|har)$
  pass_filenames: false
