ui_deps += query_dep
ui_sources += files(
  'hw-analysis-actions.c',
  'hw-analysis-options.c',
  'hw-analysis-results.c',
  'hw-analysis-watch.c',
  'hw-analysis.c',
  'hw-job.c',
)
