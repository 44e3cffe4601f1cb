// Works and waits, and prints "NAME WALL" for each part, by its own clock and in nanoseconds.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Waiter
{
    [DllImport("libc", SetLastError = true)]
    static extern int poll(IntPtr descriptors, int count, int milliseconds);

    [DllImport("libc")]
    static extern int clock_gettime(int clock, long[] time);

    static long ReadCpu()
    {
        const int ThreadClock = 3;
        var time = new long[2];
        clock_gettime(ThreadClock, time);
        return time[0] * 1000000000 + time[1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work()
    {
        long end = ReadCpu() + 500000000;
        while (ReadCpu() < end)
            for (int i = 0; i < 50000; i++) { }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Rest()
    {
        if (poll(IntPtr.Zero, 0, 1000) != 0)
            Environment.Exit(1);
    }

    // A handler makes Mono keep a frame pointer.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Guard()
    {
        try { Rest(); } finally { Thread.MemoryBarrier(); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Doze()
    {
        Thread.Sleep(700);
    }

    static long Time(Action action)
    {
        var watch = Stopwatch.StartNew();
        action();
        return watch.Elapsed.Ticks * 100;
    }

    static void Main()
    {
        long dozed = 0;
        var dozer = new Thread(() => dozed = Time(Doze));
        // A sample stands for the time since the one before, so keep the runtime's start apart.
        Time(() => { });
        dozer.Start();
        poll(IntPtr.Zero, 0, 200);
        long worked = Time(Work);
        long rested = Time(Guard);
        dozer.Join();
        Console.WriteLine("work {0}\nrest {1}\ndoze {2}", worked, rested, dozed);
    }
}
