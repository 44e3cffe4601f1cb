# These use Hotwick as it is installed, so they need everything that `meson install` copies.
install_env = environment({
  'G_TEST_BUILDDIR': meson.project_build_root() / 'tests',
  'LC_ALL': 'C.UTF-8',
  'PYTHONPATH': meson.current_source_dir() / '../layers',
})

foreach name : ['contract', 'flatpak', 'installed', 'manual', 'terminal']
  test('install-' + name, find_program('test-@0@.py'.format(name)),
    suite: 'install',
    protocol: 'tap',
    env: install_env,
    depends: [hotwick, hotwick_cli, record_helpers, terminal_files, desktop_file, metainfo_file,
              mime_file, translations, example, perf_helper, marker, contender],
    timeout: 600,
  )
endforeach

# The tests compile this as the manual says. The target is for clang-tidy.
executable('server', 'server.c', build_by_default: false)

# It has only to compile, with the flag as distributions give it.
static_library('fortified-jumps', '../../src/agent/calls/hw-wrap-jumps.c',
  c_args: ['-Wp,-D_FORTIFY_SOURCE=3'] + agent_settings['c_args'],
  include_directories: src_inc,
  override_options: agent_settings['override_options'],
)
