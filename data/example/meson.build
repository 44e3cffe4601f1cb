# Built as a user's program would be, whatever our own build type. Tail calls are kept as calls, so
# that the flame graph reads like the source.
example = executable('hotwick-example',
  'catalogue.c',
  'darkroom.c',
  'main.c',
  'render.c',
  c_args: ['-O2', '-g', '-fno-lto', '-fno-optimize-sibling-calls'],
  dependencies: [dependency('threads'), cc.find_library('m')],
  override_options: ['b_lto=false'],
  install: true,
  install_dir: pkglibdir,
)
