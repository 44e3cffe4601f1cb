project('hotwick', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

app_id = 'org.hotwick.Hotwick'
pkglibdir = get_option('libdir') / 'hotwick'

add_project_arguments('-D_GNU_SOURCE', cc.get_supported_arguments(
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  '-Wformat=2',
  '-Wno-format-nonliteral',
  '-Wimplicit-fallthrough',
  '-Wmissing-prototypes',
  '-Wpointer-arith',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wundef',
  '-Wvla',
  '-Wwrite-strings',
), language: 'c')

glib_dep = declare_dependency(
  dependencies: [
    dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system'),
    cc.find_library('m'),
  ],
  compile_args: [
    '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
    '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  ],
)
json_dep = dependency('json-glib-1.0', include_type: 'system')

subdir('data')
subdir('po')
subdir('src')
subdir('data/terminal')
install_subdir('docs', install_dir: datadir / 'doc/hotwick', strip_directory: true)
# Help finds the manual here when the window runs from the build tree.
run_command('ln', '-sfT', meson.project_source_root() / 'docs',
  meson.project_build_root() / 'manual', check: true)
if get_option('tests')
  subdir('tests')
  subdir('bench')
endif
