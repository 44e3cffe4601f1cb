sources_deps = [recording_dep]

sources_dep = declare_dependency(
  link_with: static_library('hw-sources',
    'agent/alloc/hw-alloc-reader.c',
    'agent/calls/hw-call-clock.c',
    'agent/calls/hw-call-reader.c',
    'agent/calls/hw-calls.c',
    'agent/calls/hw-coverage.c',
    'agent/events/hw-event-reader.c',
    'agent/hw-agent-context.c',
    'agent/hw-agent-memory.c',
    'agent/hw-agent-parts.c',
    'agent/hw-agent-preload.c',
    'agent/hw-agent-reader.c',
    'agent/hw-agent-source.c',
    'agent/hw-cpu-account.c',
    'agent/hw-unrecorded.c',
    'agent/managed/hw-attach-source.c',
    'agent/managed/hw-managed-reader.c',
    'agent/managed/hw-silent-runtime.c',
    'agent/managed/hw-wall-reader.c',
    'agent/ticks/hw-aliasing.c',
    'agent/ticks/hw-dither-source.c',
    'agent/ticks/hw-tick-account.c',
    'agent/wait/hw-wait-account.c',
    'agent/wait/hw-wait-reader.c',
    'hw-sources.c',
    'hw-usage-source.c',
    'kernel/hw-kernel-source.c',
    'kernel/hw-missed-time.c',
    'kernel/hw-perf-events.c',
    'kernel/hw-perf-open.c',
    'ptrace/hw-ptrace-source.c',
    'ptrace/hw-stopper.c',
    c_pch: gio_pch,
    dependencies: sources_deps,
  ),
  dependencies: sources_deps,
)

tracer = executable('hotwick-tracer', 'ptrace/hw-tracer.c',
  dependencies: process_dep,
  install: true,
  install_dir: pkglibdir,
)

# What a recording needs at run time, for `depends`.
record_helpers = [agent, alloc_agent, attach_agent, i386_agents, supervisor, tracer]
