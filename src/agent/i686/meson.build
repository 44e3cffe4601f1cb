# The agent for 32-bit x86 programs. The loader picks an agent by putting its own name for the
# processor in place of $PLATFORM in LD_PRELOAD, so each such name is a folder; this is one of them.
fs = import('fs')

i386_sources = files('../core/hw-arch-i386.c')
foreach source : agent_sources
  if fs.name(fs.parent(source)) in ['core', 'marks', 'native', 'python']
    i386_sources += source
  endif
endforeach

i386_versions = meson.current_source_dir() / 'versions.map'
i386_settings = agent_settings + {
  'c_args': agent_settings['c_args'] + i386_args,
  'link_args': agent_settings['link_args'] + i386_args + ['-Wl,--version-script=' + i386_versions],
  'link_depends': i386_versions,
  'install_dir': pkglibdir / 'i686',
}
i386_agent = shared_library('hotwick-agent', i386_sources, wire_sources, unwind_sources,
  kwargs: i386_settings,
)
i386_alloc_agent = shared_library('hotwick-agent-alloc',
  '../alloc/hw-allocator.c',
  '../alloc/hw-blocks.c',
  '../alloc/hw-alloc-counter.c',
  '../alloc/hw-exports.c',
  '../alloc/hw-fingerprint.c',
  '../alloc/hw-alloc-tracker.c',
  '../alloc/hw-live-blocks.c',
  '../alloc/hw-mappings.c',
  '../alloc/hw-word-map.c',
  '../alloc/hw-wrap-arenas.c',
  '../alloc/hw-wrap-frees.c',
  '../alloc/hw-wrap-malloc.c',
  '../alloc/hw-wrap-mmap.c',
  objects: i386_agent.extract_all_objects(recursive: true),
  kwargs: i386_settings,
)
i386_agents = [i386_agent, i386_alloc_agent]

foreach platform : ['x86_64', 'haswell', 'xeon_phi']
  folder = meson.current_build_dir() / '..' / platform
  run_command('mkdir', '-p', meson.current_build_dir(), folder, check: true)
  foreach name : ['libhotwick-agent.so', 'libhotwick-agent-alloc.so']
    run_command('ln', '-sf', '..' / name, folder / name, check: true)
    install_symlink(name, pointing_to: '..' / name, install_dir: pkglibdir / platform)
  endforeach
endforeach
