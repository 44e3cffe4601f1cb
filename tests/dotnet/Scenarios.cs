// Programs whose true profile is known. The first argument chooses one.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace Shop;

public class Refusal<T> : Exception;

public static unsafe class Work
{
    const int ThreadCpuClock = 3;
    const int Tenth = 30_000_000; // many of the kernel's ticks, so that chance plays little part

    public static ulong Sink = 1;

    [DllImport("libc")]
    static extern int clock_gettime(int clock, long* time);

    [DllImport("libc")]
    static extern void qsort(int* items, nuint count, nuint size, delegate* unmanaged<int*, int*, int> compare);

    // Work is measured in the thread's CPU time, so a busy machine changes nothing.
    public static long Milliseconds()
    {
        long* time = stackalloc long[2];
        clock_gettime(ThreadCpuClock, time);
        return time[0] * 1000 + time[1] / 1000000;
    }

    [MethodImpl(NoInlining)]
    public static void Spin(int milliseconds)
    {
        for (long end = Milliseconds() + milliseconds; Milliseconds() < end;)
        {
            for (int i = 0; i < 50000; i++) Sink = Sink * 3 / 7 + 99991; // hot line
        }
    }

    [MethodImpl(NoInlining | AggressiveOptimization)]
    public static ulong Sixty(ulong x, int tenth = Tenth) { for (int i = 0; i < 6 * tenth; i++) x = x * x + 3; return x; }

    [MethodImpl(NoInlining | AggressiveOptimization)]
    public static ulong Thirty(ulong x, int tenth = Tenth) { for (int i = 0; i < 3 * tenth; i++) x = x * x + 3; return x; }

    [MethodImpl(NoInlining | AggressiveOptimization)]
    public static ulong Ten(ulong x, int tenth = Tenth) { for (int i = 0; i < 1 * tenth; i++) x = x * x + 3; return x; }

    // The first loop has the runtime replace it while it is on the stack.
    [MethodImpl(NoInlining)]
    public static void Split(int milliseconds)
    {
        for (int i = 0; i < 200000; i++) Sink++;
        for (long end = Milliseconds() + milliseconds; Milliseconds() < end;) Sink = Ten(Thirty(Sixty(Sink)));
    }

    [UnmanagedCallersOnly]
    static int Compare(int* first, int* second) { Spin(100); return *first - *second; }

    [MethodImpl(NoInlining)]
    public static void Sort() { int* items = stackalloc int[] { 2, 1 }; qsort(items, 2, 4, &Compare); }

    [MethodImpl(NoInlining)]
    public static void Descend(int depth) { if (depth > 1) Descend(depth - 1); else Spin(100); Sink++; }
}

public class Cart<T>
{
    public class Line
    {
        [MethodImpl(NoInlining)]
        public int Total(List<T> items, out bool empty) { Work.Spin(60); empty = false; return 1; }
    }
}

public struct Price;

public class Link { public object Next; }

public static class Plugin
{
    public static void First(int milliseconds) { Work.Spin(milliseconds); Work.Sink++; }
    public static void Second(int milliseconds) { Work.Spin(milliseconds); Work.Sink++; }
}

// Each scenario prints what its own stopwatches say, in milliseconds.
public static unsafe class Waits
{
    [DllImport("libc")]
    public static extern int poll(nint descriptors, nuint count, int milliseconds);

    [DllImport("libc")]
    static extern int nanosleep(long* length, long* left);

    [DllImport("libc")]
    static extern int epoll_create1(int flags);

    [DllImport("libc", SetLastError = true)]
    static extern int epoll_wait(int descriptor, long* events, int count, int milliseconds);

    static int Epoll, Failures;
    static object[] Kept;

    // One is optimised at once, one has a frame of no fixed size, and one is replaced on the stack and goes through a stub.
    [MethodImpl(NoInlining | AggressiveOptimization)]
    static void Poll(int count) { for (int i = 0; i < count; i++) Check(poll(0, 0, 1)); }

    [MethodImpl(NoInlining)]
    static void Sleep(int count)
    {
        long* length = stackalloc long[2 + count % 7];
        length[1] = 1_000_000;
        for (int i = 0; i < count; i++) Check(nanosleep(length, null));
    }

    [MethodImpl(NoInlining)]
    static void Wait(int count)
    {
        Int128 room;
        for (int i = 0; i < 200000; i++) Work.Sink++;
        for (int i = 0; i < count; i++) Check(epoll_wait(Epoll, (long*)&room, 1, 1));
    }

    // A thread that is running managed code is one that a suspension would signal.
    static void Check(int result)
    {
        if (result != 0) Interlocked.Increment(ref Failures);
        Work.Ten(1, 10_000);
    }

    // 21,000 calls, none of which is restarted after a signal. Nothing collects meanwhile.
    public static void Block()
    {
        Action<int>[] kinds = [Poll, Sleep, Wait];
        var times = new long[kinds.Length];
        Epoll = epoll_create1(0);
        foreach (var kind in kinds) kind(1); // the stopwatches are not to time the JIT
        var threads = Enumerable.Range(0, 21).Select(i => new Thread(() =>
        {
            long start = Stopwatch.GetTimestamp();
            kinds[i % 3](1000);
            Interlocked.Add(ref times[i % 3], (long)Stopwatch.GetElapsedTime(start).TotalMilliseconds);
        })).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Console.Write(string.Join(' ', times));
    }

    [MethodImpl(NoInlining)]
    static void Collect() { GC.Collect(); Work.Sink++; }

    [MethodImpl(NoInlining | AggressiveOptimization)]
    static void Innocent() { for (int i = 0; i < 8_000_000; i++) Work.Sink = Work.Sink * Work.Sink + 3; }

    public static void Alternate()
    {
        Stopwatch collecting = new(), innocent = new();
        Kept = Enumerable.Range(0, 1_000_000).Select(_ => new object()).ToArray();
        for (int i = 0; i < 40; i++)
        {
            collecting.Start(); Collect(); collecting.Stop();
            innocent.Start(); Innocent(); innocent.Stop();
        }
        Console.Write($"{collecting.ElapsedMilliseconds} {innocent.ElapsedMilliseconds}");
    }

    // The agent's second thread is the one that takes wall-clock samples.
    static int CountAgentThreads() => Directory.GetDirectories("/proc/self/task").Count(task =>
    {
        try { return File.ReadAllText(task + "/comm") == "hotwick\n"; } catch (IOException) { return false; }
    });

    public static int Run(Action scenario, bool awaitsAttach)
    {
        if (awaitsAttach) Console.WriteLine();
        while (awaitsAttach && CountAgentThreads() < 2) Thread.Sleep(20);
        scenario();
        return Failures == 0 ? 0 : 4;
    }
}

public static class Program
{
    static string Self => typeof(Program).Assembly.Location;

    static async Task Fetch() { await Task.Yield(); Work.Spin(60); }

    [MethodImpl(NoInlining)]
    static void Emit(string name, int milliseconds) => Build(name)(milliseconds);

    static Func<int, int> Old;

    static Func<int, int> Build(string name)
    {
        var method = new DynamicMethod(name, typeof(int), [typeof(int)], typeof(Program));
        var code = method.GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Call, typeof(Work).GetMethod("Spin"));
        code.Emit(OpCodes.Ldc_I4_1);
        code.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<int, int>>();
    }

    static void Call(Assembly assembly, string method, int milliseconds) =>
        assembly.GetType("Shop.Plugin").GetMethod(method).Invoke(null, [milliseconds]);

    [MethodImpl(NoInlining | AggressiveOptimization)]
    static void Store(Link link, object[] values)
    {
        for (long end = Work.Milliseconds() + 200; Work.Milliseconds() < end;)
            for (int i = 0; i < 50000; i++) link.Next = values[i & 1];
    }

    static void Names()
    {
        new Cart<int>.Line().Total(null, out _);
        Fetch().Wait();
        Array.ForEach([60], milliseconds => { Work.Spin(milliseconds); Work.Sink++; });
        Emit("Emitted", 60);
        Call(Assembly.Load(File.ReadAllBytes(Self)), "First", 60);
        Store(new Link(), [new object(), new object()]);
        var thread = new Thread(() => Work.Spin(120)) { Name = "Named before it starts: é 🔥" };
        thread.Start();
        thread.Join();
        Work.Sort();
        Work.Descend(1000);
    }

    [MethodImpl(NoInlining)]
    static WeakReference Load(string method, int milliseconds)
    {
        var context = new AssemblyLoadContext(method, isCollectible: true);
        Call(context.LoadFromAssemblyPath(Self), method, milliseconds);
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    static void Collect() { for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); } }

    static void Unload(int rounds, int milliseconds)
    {
        for (int i = 0; i < rounds; i++)
        {
            for (var context = Load(i % 2 == 0 ? "First" : "Second", milliseconds); context.IsAlive;) Collect();
            Emit(i % 2 == 0 ? "Even" : "Odd", milliseconds);
            Collect();
        }
    }

    // Whichever of the two assemblies goes last holds a type that is made from the other's.
    [MethodImpl(NoInlining)]
    static WeakReference LoadPair()
    {
        var context = new AssemblyLoadContext("Pair", isCollectible: true);
        Assembly ours = context.LoadFromAssemblyPath(Self), theirs = context.LoadFromAssemblyPath(typeof(LinkedList<>).Assembly.Location);
        Type cart = ours.GetType("Shop.Cart`1"), list = theirs.GetType("System.Collections.Generic.LinkedList`1");
        cart.MakeGenericType(list.MakeGenericType(ours.GetType("Shop.Price")));
        typeof(Tuple<,>).MakeGenericType(ours.GetType("Shop.Price"), theirs.GetType("System.Collections.StructuralComparisons"));
        typeof(Tuple<,>).MakeGenericType(theirs.GetType("System.Collections.StructuralComparisons"), ours.GetType("Shop.Price"));
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    static void UnloadPair() { for (var context = LoadPair(); context.IsAlive;) Collect(); Collect(); }

    [MethodImpl(NoInlining)]
    static void Refuse() => throw new Refusal<int[]>();

    [MethodImpl(NoInlining)]
    static void Helpers()
    {
        Func<string, Version> parse = Version.Parse;
        try { Refuse(); } catch (Refusal<int[]>) { }
        try { Apply(parse); } catch (ArgumentNullException) { }
    }

    [MethodImpl(NoInlining)]
    static int Apply(Func<string, Version> parse) => parse(null).Major;

    [MethodImpl(NoInlining)]
    static int Fresh<T>() => Unsafe.SizeOf<T>();

    [MethodImpl(NoInlining)]
    static void Events()
    {
        for (int i = 0; i < 7; i++) GC.Collect(0);
        for (int i = 0; i < 3; i++) GC.Collect(2);
        for (int i = 0; i < 11; i++) try { Refuse(); } catch (Refusal<int[]>) { }
        Work.Sink += (ulong)(Fresh<byte>() + Fresh<short>() + Fresh<int>() + Fresh<long>());
        for (int i = 0; i < 5; i++) { var thread = new Thread(() => { }) { Name = "Brief" }; thread.Start(); thread.Join(); }
        Work.Sort();
        Unload(1, 0);
        Emit("Lengthy" + new string('y', 600), 0);
        int all = GC.CollectionCount(0), older = GC.CollectionCount(1), oldest = GC.CollectionCount(2);
        Console.Write($"{all - older} {older - oldest} {oldest}");
    }

    [MethodImpl(NoInlining)]
    static void Doze() { var clock = Stopwatch.StartNew(); Thread.Sleep(1500); Console.Write(clock.ElapsedMilliseconds); }

    [MethodImpl(NoInlining)]
    static int Measure(string text) => text.Length;

    [MethodImpl(NoInlining)]
    static void CatchNulls()
    {
        for (long end = Work.Milliseconds() + 100; Work.Milliseconds() < end;)
            try { Measure(null); Environment.Exit(3); } catch (NullReferenceException) { }
        Work.Spin(60);
    }

    [MethodImpl(NoInlining | NoOptimization)]
    static bool Linger()
    {
        Thread.Sleep(40); // sleeping line
        Work.Spin(40);
        GC.KeepAlive(new Refusal<byte>());
        return true;
    }

    // Without tiers, each callee faults at its first instruction, and stays on the stack while the filter runs.
    // The getter is precompiled, and nothing else in its assembly ever runs.
    [MethodImpl(NoInlining)]
    static unsafe void FaultAtStart()
    {
        var getter = typeof(System.Drawing.Point).GetProperty("X").GetMethod.MethodHandle;
        try { ((delegate*<void*, int>)getter.GetFunctionPointer())(null); } catch (NullReferenceException) when (Linger()) { }
        try { Measure(null); } catch (NullReferenceException) when (Linger()) { }
    }

    static async Task<int> Count(int depth)
    {
        await Task.Yield();
        return depth == 0 ? 1 : (await Task.WhenAll(Count(depth - 1), Count(depth - 1))).Sum();
    }

    static void Churn()
    {
        var kept = new byte[4096][];
        for (int i = 0; i < 150000; i++) { kept[i % kept.Length] = new byte[500]; if (i % 30000 == 0) GC.Collect(2, GCCollectionMode.Forced, blocking: i % 60000 == 0); }
    }

    // With tiers off, this runs as the framework's ReadyToRun code.
    [MethodImpl(NoInlining)]
    static void Precompiled()
    {
        for (long end = Work.Milliseconds() + 150; Work.Milliseconds() < end;)
            Work.Sink += (ulong)System.Numerics.BigInteger.Pow(7, 20000).Sign;
    }

    // Runs each of the jobs over and over on a thread of its own, from the line that it prints until its input ends.
    static void Serve(params Action[] jobs)
    {
        bool over = false;
        var started = new CountdownEvent(jobs.Length);
        var threads = jobs.Select(job => new Thread(() => { job(); started.Signal(); while (!Volatile.Read(ref over)) job(); }) { Name = job.Method.Name }).ToList();
        threads.ForEach(thread => thread.Start());
        started.Wait();
        Console.WriteLine();
        Console.In.ReadToEnd();
        Volatile.Write(ref over, true);
        threads.ForEach(thread => thread.Join());
    }

    // Rounds are short, since a recording starts and ends anywhere in one. The thread has a tiny alternate stack meanwhile.
    [MethodImpl(NoInlining)]
    static unsafe void Splitting()
    {
        const int Size = 4096;
        byte* room = stackalloc byte[Size];
        long* stacks = stackalloc long[] { (long)room, 0, Size, 0, 0, 0 };
        if (SigAltStack(stacks, stacks + 3) != 0) Environment.Exit(5);
        int tenth = Random.Shared.Next(4_000_000, 8_000_000);
        Work.Sink = Work.Ten(Work.Thirty(Work.Sixty(Work.Sink, tenth), tenth), tenth);
        SigAltStack(stacks + 3, stacks);
        if (stacks[0] != (long)room || new Span<byte>(room, Size).ContainsAnyExcept((byte)0)) Environment.Exit(6);
    }

    // poll() is never restarted, so any signal that woke it would show.
    [MethodImpl(NoInlining)]
    static void Polling() { if (Waits.poll(0, 0, 20) != 0) Environment.Exit(4); }

    // It holds back the runtime's own signal, which stops threads for a collection and can arrive just after the call has begun.
    [MethodImpl(NoInlining)]
    static unsafe void PollingMasked()
    {
        const int RuntimeSignal = 34;
        long* length = stackalloc long[] { 0, 20_000_000 };
        long* mask = stackalloc long[16];
        mask[0] = 1L << (RuntimeSignal - 1);
        if (Poll(0, 0, length, mask) != 0) Environment.Exit(4);
    }

    [MethodImpl(NoInlining)]
    static void Mixing()
    {
        Work.Sort();
        Precompiled();
        Old(40);
        Emit("Young", 40);
        try { Refuse(); } catch (Refusal<int[]>) { }
        GC.Collect(0);
        var thread = new Thread(Newcomer) { Name = "Started after the attach" };
        thread.Start();
        thread.Join();
    }

    static void Newcomer() { Work.Spin(40); Work.Sink++; }
    static void Unloading() => Unload(2, 2);
    static void Awaiting() => Count(8).Wait();

    static long CountAgentWakings() => Directory.GetDirectories("/proc/self/task")
        .Select(task => { try { return File.ReadAllLines(task + "/status"); } catch (IOException) { return [""]; } })
        .Where(lines => lines[0] == "Name:\thotwick")
        .Sum(lines => long.Parse(lines.First(line => line.StartsWith("voluntary_")).Split('\t')[1]));

    // The first count runs all the code that the others will.
    static void Rest()
    {
        long before = CountAgentWakings();
        Thread.Sleep(1);
        before = CountAgentWakings();
        Thread.Sleep(600);
        long after = CountAgentWakings();
        Console.WriteLine($"{before} {after}");
    }

    static int Main(string[] args)
    {
        switch (args[0])
        {
            case "split": Work.Split(int.Parse(args[1])); break;
            case "names": Names(); break;
            case "events": Events(); break;
            case "helpers": Helpers(); break;
            case "unload": Unload(4, int.Parse(args[1])); break;
            case "unload-pair": UnloadPair(); break;
            case "nulls": Parallel.Invoke(CatchNulls, CatchNulls); break;
            case "fault-at-start": for (int i = 0; i < 4; i++) FaultAtStart(); break;
            case "async": return Count(13).Result == 8192 ? 0 : 3;
            case "server": Parallel.Invoke(Churn, Churn); return GCSettings.IsServerGC || Environment.ProcessorCount == 1 ? 0 : 3;
            case "sleep": var thread = new Thread(Doze) { Name = "Sleeper" }; thread.Start(); thread.Join(); break;
            case "throw": Precompiled(); Refuse(); break;
            case "exit": Precompiled(); new Thread(() => Environment.Exit(7)).Start(); Thread.Sleep(-1); break;
            case "fail-fast": Precompiled(); Environment.FailFast(null); break;
            case "signal": Precompiled(); Kill(Environment.ProcessId, int.Parse(args[1])); Thread.Sleep(-1); break;
            case "parent": Work.Spin(60); Process.Start(Environment.ProcessPath, [Self, "split", "100"]).WaitForExit(); break;
            case "rest": Rest(); break;
            case "block": return Waits.Run(Waits.Block, Environment.GetEnvironmentVariable("AWAIT_ATTACH") != null);
            case "collect": return Waits.Run(Waits.Alternate, Environment.GetEnvironmentVariable("AWAIT_ATTACH") != null);
            case "serve-split": Serve(Splitting, Polling); break;
            case "serve-mixed": Old = Build("Old"); Serve(Mixing, PollingMasked); break;
            case "serve-busy": Serve(CatchNulls, Unloading, Awaiting, PollingMasked); break;
            case "serve-faults": Serve(CatchNulls); break;
            case "serve-fault-at-start": Serve(FaultAtStart); break;
            case "serve-idle": Serve(Polling); break;
            default: return 2;
        }
        return 0;
    }

    [DllImport("libc", EntryPoint = "sigaltstack")]
    static extern unsafe int SigAltStack(long* stack, long* old);

    [DllImport("libc", EntryPoint = "ppoll")]
    static extern unsafe int Poll(nint descriptors, nuint count, long* length, long* mask);

    [DllImport("libc", EntryPoint = "kill")]
    static extern int Kill(int pid, int signal);
}
