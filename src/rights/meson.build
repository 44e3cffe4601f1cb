perf_helper = executable('hotwick-perf-helper', 'hw-perf-helper.c',
  dependencies: wire_dep,
  pie: true,
  install: true,
  install_dir: pkglibdir,
)
