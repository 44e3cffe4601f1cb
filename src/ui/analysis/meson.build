ui_deps += [disassembly_dep, query_dep]
ui_sources += files(
  'hw-analysis-watch.c',
  'hw-analysis.c',
  'hw-heap-result.c',
  'hw-job.c',
  'hw-query-history.c',
  'hw-result-kinds.c',
  'hw-results.c',
  'hw-selection.c',
  'hw-view-actions.c',
  'hw-view-options.c',
)
