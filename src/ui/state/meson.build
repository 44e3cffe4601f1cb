ui_sources += files(
  'hw-completion.c',
  'hw-document.c',
  'hw-draft.c',
  'hw-file-job.c',
  'hw-presets.c',
  'hw-settings.c',
  'hw-setup-choices.c',
  'hw-setup-options.c',
  'hw-setup.c',
  'hw-user-path.c',
)
