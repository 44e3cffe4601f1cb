# The agent for 32-bit x86 programs. The loader picks an agent by putting its own name for the
# processor in place of $PLATFORM in LD_PRELOAD, so each such name is a folder; this is one of them.
fs = import('fs')

i386_sources = files('../core/hw-arch-i386.c')
foreach source : agent_sources
  if fs.name(fs.parent(source)) in ['core', 'native']
    i386_sources += source
  endif
endforeach

i386_versions = meson.current_source_dir() / 'versions.map'
i386_agents = shared_library('hotwick-agent', i386_sources, wire_sources, unwind_sources,
  link_depends: i386_versions,
  kwargs: agent_settings + {
    'c_args': agent_settings['c_args'] + i386_args,
    'link_args': agent_settings['link_args'] + i386_args + ['-Wl,--version-script=' + i386_versions],
    'install_dir': pkglibdir / 'i686',
  },
)

links = {'i686/libhotwick-agent-alloc.so': 'libhotwick-agent.so'}
foreach platform : ['x86_64', 'haswell', 'xeon_phi']
  foreach name : ['libhotwick-agent.so', 'libhotwick-agent-alloc.so']
    links += {platform / name: '..' / name}
  endforeach
endforeach

foreach link, target : links
  built = meson.current_build_dir() / '..' / link
  run_command('mkdir', '-p', meson.current_build_dir(), fs.parent(built), check: true)
  run_command('ln', '-sf', target, built, check: true)
  install_symlink(fs.name(link), pointing_to: target, install_dir: pkglibdir / fs.parent(link))
endforeach
