# The agent as Fedora, Arch and the Flatpak SDK would build it. To save time, only the files that
# sample, wrap libc, hold assembly or clean up on leaving a scope are compiled again.
fs = import('fs')
hardened_sources = [code_analysis_sources, files('../../src/agent/core/hw-arch-x86-64.c')]
other_sources = [wire_sources, unwind_sources]
foreach source : agent_sources
  name = fs.name(source)
  if fs.name(fs.parent(source)) == 'core' or name.startswith('hw-wrap-') or name.endswith('-x86.c')
    hardened_sources += source
  else
    other_sources += source
  endif
endforeach
hardened_agent = shared_library('hardened-agent', hardened_sources,
  objects: agent.extract_objects(other_sources),
  kwargs: agent_settings + {
    'c_args': cc.get_supported_arguments(
      '-Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3', '-fcf-protection', '-fexceptions', '-flto=auto',
      '-fno-omit-frame-pointer', '-fno-plt', '-fstack-clash-protection', '-fstack-protector-strong',
      '-mno-omit-leaf-frame-pointer', '-mtls-dialect=gnu2',
    ) + agent_settings['c_args'],
    'link_args': cc.get_supported_link_arguments(
      '-flto=auto', '-Wl,-O1', '-Wl,--sort-common', '-Wl,-z,relro', '-Wl,-z,pack-relative-relocs',
    ) + agent_settings['link_args'],
    'install': false,
  },
)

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
              mime_file, translations, example, perf_helper, marker, contender,
              hardened_agent],
    timeout: 600,
  )
endforeach

# The tests compile this as the manual says. The target is for clang-tidy.
executable('server', 'server.c', build_by_default: false)
