/* Small files in each text format, whose answer is known by reading. They also seed the fuzzers. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name;
  const char *text;
  const char *stacks;  /* in the first metric */
  const char *warning; /* NULL for none */
  const char *threads; /* NULL if they do not matter */
} Case;

#define ESTIMATES "stacks are estimates"
#define REPAIRED "They were repaired"

/* So that JSON can be written without escapes. */
static inline char *
requote (const char *text)
{
  return g_strdelimit (g_strdup (text), "'", '"');
}

// clang-format off
#define FRAMES "'shared':{'frames':[{'name':'a'},{'name':'b'},{'name':'CPU_TIME'}]}"
#define EVENTED(events) "{'profiles':[{'events':[" events "],'type':'evented','endValue':9," \
                        "'name':'Thread (77)','unit':'milliseconds'}]," FRAMES "}"
#define OPEN(frame, at) "{'type':'O','frame':" #frame ",'at':" #at "},"
#define CLOSE(frame, at) "{'type':'C','frame':" #frame ",'at':" #at "}"
#define EVENT(phase, name, time) "{'pid':1,'tid':2,'ph':'" #phase "','name':'" #name "','ts':" #time
#define NODES "'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2]}," \
  "{'id':2,'hitCount':3,'callFrame':{'functionName':'','url':'file:///a%20b.js','lineNumber':4}}," \
  "{'id':7,'parent':2,'hitCount':1,'callFrame':{'functionName':'f'}}]"
#define HEAD "'head':{'functionName':'(root)','id':1,'children':[{'children':[{'functionName':'f'," \
  "'id':3,'hitCount':2,'children':[]}],'functionName':'','url':'a.js','lineNumber':4,'id':2,'hitCount':1}," \
  "{'functionName':'g','id':4,'hitCount':1}]}"
#define ASYNC(phase, name, id, time) EVENT (phase, name, time) ",'cat':'net','id':" #id "}"
#define HEAPTRACK "v 10400 3\nX /opt/app -x\nI 1000 ff\ns 8 /opt/app\ns 4 main\ns 3 a.c\ns 4 grab\ns 5 _Znwm\n" \
  "i 40 1 2 3 9\ni 41 1 4 3 2 2 3 a\ni 42 1 5\ni 43 0\nt 1 0\nt 2 0\nt 3 1\nt 4 0\n" \
  "a 10 2\na 100 3\na 1 4\n+ 0\n- 0\n+ 0\nc a\nR 2\n+ 1\n+ 2\nc 14\n- 1\n+ 0\nc 1e\n"
#define PERF_MAIN "\t  401000 main+0x1a (/opt/app)\n\n"

static const Case cases[] = {
  { "folded/fractions", "main;operator new(unsigned long) 1.5\nmain;worker 2 0.25\n",
    "main;operator new(unsigned long) 150\nmain;worker 2 25\n" },
  { "folded/repeats", "a;b;c 1\na;bc 2\na;b 4\na;b;c 8\na;;b\t16\n", "a;b 20\na;b;c 9\na;bc 2\n" },
  { "folded/large", "a;b 9007199254740993\na 1e3\na -1\n", "a 999\na;b 9007199254740993\n",
    "Some “samples” weights are negative" },
  { "folded/decimals-give-way", "a;b 0.123456789\na 5000000000000000000\n", "a 5000000000000000000\n" },
  { "folded/no-callers", "DOM Worker 5\nmain 3", "DOM Worker 5\nmain 3\n" },
  { "folded/brackets-first", "[unknown];f 1\n#private;g 2\n", "#private;g 2\n[unknown];f 1\n" },
  { "folded/title", "Profile of run 3\nWarning: lost 12\n\nmain;f 1\nmain;g many\n", "main;f 1\n",
    "Skipped 3 lines that were not understood. The first is line 1, “Profile of run 3”" },
  { "folded/wordy-root", "my main loop 3\nmy main loop;f 1\n", "my main loop 3\nmy main loop;f 1\n" },
  { "folded/numbered-leaves", "main;worker 1 50\nmain;worker 2 30\n", "main;worker 1 50\nmain;worker 2 30\n" },
  { "folded/numbered-frames", "main 4;f 7 50\nmain 5;g 9 30\n", "main 4;f 7 50\nmain 5;g 9 30\n" },

  { "difffolded/two-columns", "main;parse 30 60\nmain;worker 2 50 20\nmain;gone 20 0\n",
    "main;parse 60\nmain;worker 2 20\n" },

  { "heaptrack/whole", HEAPTRACK "\n# strings: 5\n# ips: 4\n", "[unknown] 1\nmain 256\nmain;grab 48\n", NULL,
    "0/0 app/app\n" },
  { "heaptrack/cut", HEAPTRACK "+", "[unknown] 1\nmain 256\nmain;grab 48\n", "ends before the program did" },
  { "heaptrack/namesakes", /* main has a line in a header */
    "v 10000 2\nX app\ns main\ns f\ns a.h\ns a.c\ns b.c\ni 1 0 1 3 9\ni 2 0 1 4 9\ni 3 0 2 4 9\ni 4 0 2 5 9\n"
    "t 1 0\nt 2 0\nt 3 1\nt 4 2\na 1 3\na 2 4\n+ 0\n+ 1\n# ips: 4\n", "main;f (a.c) 1\nmain;f (b.c) 2\n" },
  { "heaptrack/version-2", "v 10000 2\nX app\ns /lib/libz.so\ns 5 f\ni 9 1\ni a 1 2\nt 1 0\nt 2 1\na 8 2\n+ 0\n"
    "# ips: 2\n", "[libz.so];5 f 8\n" },

  { "perf/commands",
    "DOM Worker 10/11 [001] 5.000001: cycles:\n" PERF_MAIN
    "[ET_NET 0] 20/21 5.000002: cycles:\n" PERF_MAIN
    "t 30 [000] 5.000003: cycles:\n" PERF_MAIN
    "worker 2 40 5.000004: cycles:\n"
    "\t7f00 Lcom/a/B;::run(int) ([JIT app cache])\n"
    "\t7f10 [unknown] (/usr/lib/libz.so (deleted))",
    "[libz.so (deleted)];Lcom/a/B;::run(int) 1\nmain 3\n", NULL,
    "10/11 DOM Worker/DOM Worker\n20/21 [ET_NET 0]/[ET_NET 0]\n30/30 t/t\n40/40 worker 2/worker 2\n" },
  { "perf/no-times", "worker 2 15294 cpu-clock:\n" PERF_MAIN "app 7         99 cpu-clock:\n" PERF_MAIN,
    "main 100\n", NULL, "15294/15294 worker 2/worker 2\n7/7 app/app\n" },
  { "perf/no-stacks",
    "              dd  5 [000] 1.000000:     10 cycles:u:   401000 f(int)+0x1 (/bin/dd)\n"
    "              dd  5 [000] 1.000001:     20 cycles:u:   ffff81 add ([kernel.kallsyms])\n",
    "add 20\nf(int) 10\n" },
  { "perf/no-event", "app 5 1.1: 401000 f\napp 5 1.2: 40100a f\napp 5 1.3: 401100 g\n", "f 2\ng 1\n" },
  { "perf/ids-only", "app 5/6\n" PERF_MAIN "app 5/5\n" PERF_MAIN, "main 2\n", NULL,
    "5/6 app/app\n5/5 app/app\n" },
  { "perf/tracepoint", "app 5 [0] 1.5: sched:sched_switch: prev_comm=app ==> next_pid=0\n" PERF_MAIN
    "app 5 [0] 1.6: sched:sched_switch: prev_comm=app ==> next_pid=0\n",
    "[unknown] 1\nmain 1\n" },
  { "perf/inlined-with-lines", "app 5 1.5: 3 cycles:\n\t401000 peek+0x2 (inlined)\n  a.c:12\n"
    "\t401000 main+0x2 (/opt/app)\n  a.c:30\n", "main;peek 3\n" },
  { "perf/damaged-header", "Warning:\nProcessed 5 events and lost 1\napp 5 1.5: cycles:\n" PERF_MAIN
    "ap?\n" PERF_MAIN, "main 1\n", "Skipped 4 lines that were not understood. The first is line 1" },
  { "perf/no-ids", "pool 7  10.000000:    1000 cpu-clock: \n\t11e4 f (/app)\n\n"
    "app  10.001000:    2000 cpu-clock: \n\t11b1 g (/app)\n", "f 1000\ng 2000\n", NULL,
    "1000000000/1000000000 pool 7/pool 7\n1000000001/1000000001 app/app\n" },
  { "perf/commands-only", "dd \n\t            11b1 f\n\ntmux: server \n\t            11e4 g\n\ndd \n\n",
    "[unknown] 1\nf 1\ng 1\n", NULL,
    "1000000000/1000000000 dd/dd\n1000000001/1000000001 tmux: server/tmux: server\n" },
  { "perf/no-headers", "\n\t            11e4 f\n\t            1271 main\n\n\n\t            11b1 g\n\n",
    "g 1\nmain;f 1\n" },
  { "perf/lone-frames", "     5555555551e1 f\n ffffffff81000000 g\n     5555555551e1 f\n", "f 2\ng 1\n" },
  { "perf/lone-frames-without-times",
    "          pool 7    42       1000 cpu-clock:      5555555551e1 f+0x1c (/opt/app)\n"
    "              dd    43       2000 cpu-clock:      5555555551b1 g+0x18 (/opt/app)\n", "f 1000\ng 2000\n",
    NULL, "42/42 pool 7/pool 7\n43/43 dd/dd\n" },
  { "perf/data-address", "app 5 1.5: 1 page-faults:     7efdac8fce06 table+0xde6 (/opt/app)     7efdac8e47dd "
    "fill+0x3d (/opt/app) ABI:2    AX:0x0  ilen: 3 insn: 48 01 c2       1f3e4000 4K\n", "fill 1\n" },
  { "perf/branches", "app 5 1.5: 1 cycles:            401000 f (/opt/app) 0x401000/0x401100/P/-/-/0 \n"
    "app 5 1.6: 1 branches:u:   call                 401000 g (/opt/app) =>           401100 h (/opt/app)\n"
    "app 5 1.7: 1 cycles:            401000 f 0x401000/0x401100/P/-/-/0 \n", "f 2\n" },
  { "perf/lone-tracepoints", "app 5 [001] 5.000001: irq:entry: add 5\napp 5 [001] 5.000002: irq:entry: \n",
    "[unknown] 2\n" },
  { "perf/hybrid", "app 5 1.1: 1 cpu_atom/cycles/P:\n\t1 f (/app)\n\napp 5 1.2: 99 cpu_core/cycles/P:\n" PERF_MAIN,
    "f 1\nmain 99\n" },
  { "perf/busiest-event-first", "app 5 1.1: 900 faults:\n\t1 f (/app)\n\napp 5 1.2: 2 cycles:\n" PERF_MAIN
    "app 5 1.3: 3 cycles:\n" PERF_MAIN, "main 5\n" },
  { "perf/mangled", "app 5 1.1: cycles:\n\t1 _RNvCs6GmmlP4bgsG_1r5heavy+0x10 (/app)\n\t2 _Z1fi@plt (/app)\n"
    "\t3 a::b$LT$T$GT$::h0123456789abcdef (/app)\n\t4 _Z9short (/app)\n", "_Z9short;a::b<T>;f(int)@plt;r::heavy 1\n" },
  { "perf/namesakes", "app 5 1.1: cycles:\n\t1110 run+0x10 (/app)\n  net.c:4\n\n"
    "app 5 1.2: cycles:\n\t1120 run+0x20 (/app)\n  list.h:9\n\napp 5 1.3: cycles:\n\t1210 run+0x10 (/app)\n  db.c:9\n",
    "run (db.c) 1\nrun (net.c) 2\n" },

  { "callgrind/positions", "positions: instr line\nevents: Ir\nfn=main\n0x10 5 7\n+4 * 3\n",
    "main 10\n", ESTIMATES },
  { "callgrind/shared-callee",
    "events: Ir\nfl=(1) a.c\nfn=(1) main\n1 20\ncfn=(2) f\ncalls=1 5\n2 400\n"
    "cfi=(2) b.c\ncfn=(3) g\ncalls=3 9\n+1 400\nfn=(2)\n5 60\nfi=(3) c.h\n7 40\nfe=(1)\n"
    "jump=1 +2\n*\ncfi=(2)\ncfn=(3) g\ncalls=2 9\n6 300\nfl=(2)\nfn=(3)\n9 700\ntotals: 820\n",
    "main 20\nmain;f 100\nmain;f;g 300\nmain;g 400\n", ESTIMATES },
  { "callgrind/cycle",
    "events: Ir\nfn=b\n1 30\ncfn=a\ncalls=1 1\n1 25\nfn=a\n1 20\ncfn=b\ncalls=2 1\n1 55\n"
    "cfn=a\ncalls=1 1\n1 9\nfn=main\ncfn=a\ncalls=1 1\n1 50\n", "main;a 20\nmain;a;b 30\n", ESTIMATES },
  { "callgrind/light-call-is-dropped", /* b calls a for 90, and a calls b for only 1 */
    "events: Ir\nfn=main\ncfn=b\ncalls=1 1\n1 189\ncfn=a\ncalls=1 1\n1 11\nfn=a\n1 100\ncfn=b\n"
    "calls=1 1\n1 1\nfn=b\n1 100\ncfn=a\ncalls=1 1\n1 90\n",
    "main;a 11\nmain;b 100\nmain;b;a 89\n", ESTIMATES },
  { "callgrind/two-ways-into-a-cycle", /* a spent 90 in it and b spent 10 */
    "events: Ir\nfn=a\ncfn=x\ncalls=1 1\n1 90\nfn=b\ncfn=y\ncalls=1 1\n1 10\n"
    "fn=x\n1 20\ncfn=y\ncalls=2 1\n1 150\nfn=y\n1 80\ncfn=x\ncalls=1 1\n1 80\n",
    "a;x 20\na;x;y 70\nb;y 10\n", ESTIMATES },
  { "callgrind/only-a-cycle",
    "events: Ir\nfn=b\n1 3\ncfn=a\ncalls=1 1\n1 1\nfn=a\n1 2\ncfn=b\ncalls=1 1\n1 4\n",
    "a 2\na;b 3\n", ESTIMATES },
  { "callgrind/units", "events: Time_(10ns) Memory_(bytes)\nfn=(below main)\n1 2 -8\n",
    "(below main) 20\n", ESTIMATES },
  { "callgrind/namesakes", "events: Ticks\nfl=net.py\nfn=run\n4 10\nfl=db.py\nfn=run\n9 30\n",
    "run (db.py) 30\nrun (net.py) 10\n", ESTIMATES },
  { "callgrind/calls-to-namesakes", /* the call to g names the wrong file */
    "events: Ir\nfl=m.c\nfn=main\ncfi=a/x.c\ncfn=f\ncalls=1 1\n1 1\ncfi=b/x.c\ncfn=f\ncalls=1 1\n1 2\n"
    "cfn=g\ncalls=1 1\n1 4\nfl=a/x.c\nfn=f\n1 1\nfl=b/x.c\nfn=f\n1 2\nfn=g\n1 4\n",
    "main;f (a/x.c) 1\nmain;f (b/x.c) 2\nmain;g 4\n", ESTIMATES },
  { "callgrind/cachegrind-inlined-header",
    "desc: I1\ncmd: app\nevents: Ir\nfl=a.c\nfn=f\n1 1\nfl=a.h\nfn=f\n1 2\nsummary: 3\n", "f 3\n", ESTIMATES },
  { "callgrind/wrong-totals", "events: Ir\nfn=main\n1 2\ntotals: 3\n", "main 2\n", "do not add up" },

  { "speedscope/dotnet",
    EVENTED (OPEN (0, 0) OPEN (1, 1.5) OPEN (2, 1.5) CLOSE (2, 4) "," CLOSE (1, 4) "," CLOSE (0, 5)),
    "a 2500000\na;b 2500000\n", NULL, "0/77 Thread/Thread\n" },
  { "speedscope/out-of-order", EVENTED (OPEN (0, 0) OPEN (1, 1) CLOSE (0, 3) "," CLOSE (1, 3)),
    "a 1000000\na;b 2000000\n", REPAIRED },
  { "speedscope/never-closed", EVENTED (OPEN (0, 2) CLOSE (1, 3)), "a 7000000\n", REPAIRED },
  { "speedscope/sampled", "{" FRAMES ",'profiles':[{'type':'sampled','unit':'none',"
    "'weights':[1,0.5,2],'samples':[[0,1],[0],[0,1,2]]}]}", "a 5\na;b 30\n" },
  { "speedscope/namesakes", "{'shared':{'frames':[{'name':'run','file':'/app/net.py','line':4},"
    "{'name':'run','file':'/app/db.py'},{'name':'run','file':'/app/net.py','line':5}]},"
    "'profiles':[{'samples':[[0],[1],[2]],'weights':[1,4,2]}]}", "run (db.py) 4\nrun (net.py) 3\n" },

  { "trace/out-of-order", "{'traceEvents':[" EVENT (E, a, 10) "}," EVENT (X, c, 2) ",'dur':1.5},"
    EVENT (B, b, 1) "},{'pid':1,'tid':2,'ph':'E','ts':9}," EVENT (B, a, 0) "},"
    EVENT (M, thread_name, 0) ",'args':{'name':'io'}},"
    EVENT (M, process_name, 0) ",'args':{'name':'app'}}],'other':[{}]}",
    "a 2000\na;b 6500\na;b;c 1500\n", NULL, "1/2 app/io\n" },
  { "trace/never-ends", "[" EVENT (B, a, 0) "}," EVENT (X, b, 5) ",'dur':1}]", "a 5000\na;b 1000\n",
    "1 event never ends" },
  { "trace/never-begins", "[" EVENT (E, a, 0) "}," EVENT (X, b, 5) ",'dur':1}]", "b 1000\n",
    "1 end event matches no begin" },
  { "trace/overlap", "[" EVENT (X, a, 0) ",'dur':4}," EVENT (X, b, 3) ",'dur':2}]",
    "a 3000\na;b 1000\n", "was shortened" },
  { "trace/no-bracket", "[" EVENT (X, a, 0) ",'dur':4},\n", "a 4000\n", "not closed" },
  { "trace/last-comma", "[" EVENT (X, a, 0) ",'dur':4},\n]\n", "a 4000\n", "not closed" },
  { "trace/cut-event", "[" EVENT (X, a, 0) ",'dur':4}," EVENT (X, b, 5) ",'dur':12,", "a 4000\n",
    "not closed" },
  { "trace/counter", "[" EVENT (X, a, 0) ",'dur':4}," EVENT (C, heap, 1) "}]", "a 4000\n",
    "Left out 1 event" },
  { "trace/worded-ids", "[{'pid':'GPU','tid':'stream 7','ph':'X','name':'k','ts':'1700000000000000.5',"
    "'dur':0.001}]", "k 1\n", NULL, "1000000000/1000000001 GPU/stream 7\n" },
  { "trace/v8-samples", "[{'args':{'data':{'startTime':10}},'id':'0x1','name':'Profile','ph':'P',"
    "'pid':1,'tid':2},{'args':{'data':{'cpuProfile':{" NODES ",'samples':[2,7]},'timeDeltas':[1,2]}},"
    "'id':'0x1','name':'ProfileChunk','ph':'P','pid':1,'tid':9}]",
    "(anonymous a b.js:5) 1000\n(anonymous a b.js:5);f 2000\n", NULL, "1/2 /\n" },
  { "trace/end-before-begin", "[" EVENT (B, a, 0) "}," EVENT (E, b, 2) "}," EVENT (B, b, 2) "}," EVENT (E, a, 9) "}]",
    "a 9000\n" },
  { "trace/whole-v8-profile", "[" EVENT (I, CpuProfile, 9) ",'args':{'data':{'cpuProfile':{" NODES
    ",'samples':[2,7],'timeDeltas':[1,2]}}}}]", "(anonymous a b.js:5) 1000\n(anonymous a b.js:5);f 2000\n" },
  { "trace/deltas-twice", "[" EVENT (P, ProfileChunk, 9) ",'args':{'data':{'cpuProfile':{" NODES
    ",'samples':[7,7],'timeDeltas':[1,2]},'timeDeltas':[1,2]}}}]", "(anonymous a b.js:5);f 3000\n" },
  { "trace/v8-hits-only", "[" EVENT (X, a, 0) ",'dur':4}," EVENT (I, CpuProfile, 9)
    ",'args':{'data':{'cpuProfile':{" NODES "}}}}]", "a 4000\n", "has counts but no times" },
  { "trace/samples", "{'traceEvents':[" EVENT (P, s, 1) ",'sf':'2'}," EVENT (P, s, 2) ",'stack':['a','c']}],"
    "'samples':[{'ts':3,'tid':2,'sf':2.0},{'ts':4,'tid':2,'sf':1,'weight':'1'}],"
    "'stackFrames':{'2':{'name':'b','parent':1},'1':{'name':'a'}}}", "a 1\na;b 2\na;c 1\n", NULL, "1/2 /\n" },
  { "trace/weighted-samples", "{'stackFrames':{'x':{'name':'a','parent':'x'}},'samples':[{'ts':3,'sf':'x','weight':5},"
    "{'ts':4,'sf':'y'}]}", "[unknown] 1\na 5\n", "nodes that are missing" },
  { "trace/samples-beside-empty-span", "{'traceEvents':[" EVENT (X, main, 1) ",'dur':0}],"
    "'stackFrames':{'1':{'name':'a'}},'samples':[{'ts':3,'tid':2,'sf':1}]}", "a 1\n" },
  { "trace/sample-without-time", "{'stackFrames':{'1':{'name':'a'}},'samples':[{'ts':3,'sf':1},{'sf':1}]}", "a 1\n",
    "1 sample that has no time" },
  { "trace/async", "[" ASYNC (b, get, 1, 0) "," ASYNC (b, get, 2, 1) "," ASYNC (b, dns, 1, 2) "," ASYNC (e, dns, 1, 3) ","
    ASYNC (e, get, 1, 4) "," ASYNC (e, get, 2, 9) "," ASYNC (S, old, 1, 1) "," ASYNC (F, old, 1, 8) "]",
    "get 11000\nget;dns 1000\nold 7000\n" },
  { "trace/async-never-begins", "[" EVENT (X, a, 0) ",'dur':4}," ASYNC (e, get, 1, 2) "]", "a 4000\n",
    "1 asynchronous event lacks" },
  { "trace/clang", "[" EVENT (b, Source, 1) ",'cat':'Source','id':0}," EVENT (e, Source, 9) ",'cat':'Source','id':0},"
    EVENT (X, Frontend, 0) ",'dur':10},{'pid':1,'tid':3,'ph':'X','ts':0,'dur':10,'name':'Total Frontend',"
    "'args':{'count':1,'avg ms':0}}]", "Frontend 2000\nFrontend;Source 8000\n", NULL, "1/2 /\n" },

  { "cpuprofile/hits", "{" NODES "}", "(anonymous a b.js:5) 3\n(anonymous a b.js:5);f 1\n" },
  { "cpuprofile/old-hits", "{" HEAD ",'samples':[2,3,3,4]}",
    "(anonymous a.js:4) 1\n(anonymous a.js:4);f 2\ng 1\n" },
  { "cpuprofile/old-times", "{'timestamps':[5000001,5000003,5000007,5000015]," HEAD ",'startTime':5,"
    "'samples':[2,3,3,4]}", "(anonymous a.js:4);f 6000\ng 8000\n" },
  { "cpuprofile/old-end-time", "{" HEAD ",'samples':[3,4],'timestamps':[10,11,13]}",
    "(anonymous a.js:4);f 1000\ng 2000\n" },
  { "cpuprofile/no-times", "{" NODES ",'samples':[7,7]}", "(anonymous a b.js:5);f 2\n" },
  { "cpuprofile/namesakes", "{'nodes':[{'id':1,'hitCount':1,'callFrame':{'functionName':'f','url':'/a/index.js'}},"
    "{'id':2,'hitCount':2,'callFrame':{'functionName':'f','url':'/b/index.js'}}]}",
    "f (a/index.js) 1\nf (b/index.js) 2\n" },
  { "cpuprofile/cycle", "{'nodes':[{'id':1,'parent':1,'callFrame':{'functionName':'f'}}],"
    "'samples':[1,5],'timeDeltas':[1,2]}", "[unknown] 2000\nf 1000\n", "nodes that are missing" },
};
// clang-format on
