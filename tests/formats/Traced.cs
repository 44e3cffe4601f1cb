// A program whose profile is known, for the runtime's own tracer.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Shop;

class OutOfStock(string message) : Exception(message);

class Cart<T>
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public Cart() => Traced.Mark();

    public int Count
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        get => Traced.Mark() + 1;
    }

    public class Line
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Add(List<T> items) => Traced.Mark() + 1;
    }
}

static class Traced
{
    static object kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Spin(int milliseconds)
    {
        long end = Stopwatch.GetTimestamp() + Stopwatch.Frequency / 1000 * milliseconds;
        int state = 1;

        while (Stopwatch.GetTimestamp() < end)
            for (int i = 0; i < 20000; i++)
                state = state * 31 + i;
        return state;
    }

    // Enough to be sure of an allocation event, with the caller on its stack.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Mark()
    {
        for (int i = 0; i < 10; i++)
            kept = new long[4000];
        return 1;
    }

    // A busy machine stretches the split, so the program says what it came to.
    static void Measure(string name, Action action)
    {
        long start = Stopwatch.GetTimestamp();

        action();
        Console.WriteLine($"{name} {Stopwatch.GetElapsedTime(start).Ticks * 100}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Price(int count) => Spin(600) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Price(string name) => Spin(200) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Rest()
    {
        Thread.Sleep(400);
        return 1;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static async Task Fetch()
    {
        await Task.Yield();
        Mark();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Order(int number) => throw new OutOfStock($"No <b>{number}</b> left");

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeBytes()
    {
        for (int i = 0; i < 150000; i++)
            kept = new byte[1000];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeLists()
    {
        for (int i = 0; i < 1600000; i++)
            kept = new List<string>();
    }

    static void Main(string[] arguments)
    {
        int Local() => Mark() + 1;

        if (arguments is not ["memory"]) {
            Measure("int", () => Price(1));
            Measure("string", () => Price("one"));
            Measure("rest", () => Rest());
        }
        if (arguments is ["split"])
            return;

        kept = new Cart<string>().Count + Cart<int>.Line.Add(null) + Local();
        Fetch().Wait();
        for (int i = 0; i < 7; i++) {
            try {
                Order(i);
            } catch (OutOfStock) {
            }
        }
        MakeBytes();
        MakeLists();
        for (int i = 0; i < 3; i++)
            GC.Collect();
        Console.WriteLine($"collections {GC.CollectionCount(0)}");
    }
}
