record_deps = [model_dep, symbols_dep, store_dep, unwind_dep, wire_dep]

record_dep = declare_dependency(
  link_with: static_library('hw-record',
    'alloc/hw-alloc-reader.c',
    'calls/hw-call-clock.c',
    'calls/hw-call-reader.c',
    'calls/hw-calls.c',
    'calls/hw-coverage.c',
    'hw-agent-memory.c',
    'hw-agent-reader.c',
    'hw-agent-source.c',
    'hw-agent-threads.c',
    'hw-launcher.c',
    'hw-modes.c',
    'hw-options.c',
    'hw-output.c',
    'hw-program.c',
    'hw-recorder.c',
    'hw-recording.c',
    'hw-session.c',
    'hw-usage-source.c',
    'managed/hw-code-map.c',
    'managed/hw-event-reader.c',
    'managed/hw-managed-names.c',
    'managed/hw-managed-reader.c',
    'managed/hw-runtimes.c',
    'managed/hw-silent-runtime.c',
    'remote/hw-perf-map.c',
    'remote/hw-process-facts.c',
    'remote/hw-remote.c',
    'remote/hw-remote-file.c',
    dependencies: record_deps,
  ),
  dependencies: record_deps,
)

# What a recording needs at run time, for `depends`.
record_helpers = [agent, alloc_agent, supervisor]
