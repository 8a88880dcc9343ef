- id: hostlint
  name: hostlint
  description: Check the staged files for bugs that pass the tests and fail in production.
  entry: hostlint check --only-included
  language: python
  require_serial: true

- id: hostlint-project
  name: hostlint (whole project)
  description: Check every file, since a change to a host, a helper or the settings can break files that are not staged.
  entry: hostlint check
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
