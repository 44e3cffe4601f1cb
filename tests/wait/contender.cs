// Threads that wait for .NET's locks. The argument names a scene. With a second one, it says that it
// is ready, and waits until a profiler listens for contention.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

static class Contender
{
#if HAS_LOCK
    static readonly Lock Orders = new Lock();
#else
    static readonly object Orders = new object();
#endif
    static readonly object First = new object(), Second = new object();
    static readonly List<Thread> Threads = new List<Thread>();
    static volatile bool isOver;
    static long waited, heldUp;

    static void Count(long began) => Interlocked.Add(ref waited, Stopwatch.GetTimestamp() - began);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Holder()
    {
        long began = Stopwatch.GetTimestamp();
        lock (Orders)
        {
            Count(began);
            Thread.Sleep(60);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Victim()
    {
        long began = Stopwatch.GetTimestamp();
        lock (Orders)
            Count(began);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void TakeBoth(object one, object other, Barrier barrier)
    {
        Monitor.Enter(one);
        barrier.SignalAndWait();
        Monitor.Enter(other);
    }

    static void Start(string name, ThreadStart work)
    {
        Threads.Add(new Thread(work) { Name = name, IsBackground = true });
        Threads[Threads.Count - 1].Start();
    }

    static void Contend()
    {
        for (int i = 0; i < 3; i++)
        {
            Start("victim", () =>
            {
                for (; !isOver; Thread.Sleep(1))
                    Victim();
                Interlocked.Add(ref heldUp, long.Parse(File.ReadAllText("/proc/thread-self/schedstat").Split(' ')[1]));
            });
        }
        Start("holder", () =>
        {
            for (int i = 0; i < 25; i++)
            {
                Holder();
                if (i == 10)
                    GC.Collect(); // moves the lock
                Thread.Sleep(3);
            }
            isOver = true;
        });
        Threads.ForEach(thread => thread.Join());
        Console.WriteLine("waited " + waited + " " + heldUp);
    }

    static void Deadlock()
    {
        var barrier = new Barrier(3);
        Start("one", () => TakeBoth(First, Second, barrier));
        Start("two", () => TakeBoth(Second, First, barrier));
        barrier.SignalAndWait();
        Thread.Sleep(1200);
    }

    static void Main(string[] arguments)
    {
        if (arguments.Length > 1)
        {
            Console.WriteLine("ready");
            while (!EventSource.GetSources().Any(source => source.Name == "Microsoft-Windows-DotNETRuntime"
                && source.IsEnabled(EventLevel.Informational, (EventKeywords)0x4000)))
                Thread.Sleep(10);
        }
        if (arguments[0] == "deadlock")
            Deadlock();
        else
            Contend();
    }
}
