// Methods that a JIT inlines if it may. Each has a cost that is known by construction.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

struct Time { public long Seconds, Nanoseconds; }

struct Key : IEquatable<Key>
{
    public bool Equals(Key other) { return Inlined.Spin(2000) != 0; }
}

static class Inlined
{
    [DllImport("libc")] static extern int clock_gettime(int clock, out Time time);

    static long ReadThreadMs()
    {
        Time time;
        clock_gettime(3, out time);
        return time.Seconds * 1000 + time.Nanoseconds / 1000000;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Spin(int rounds)
    {
        long x = 1;
        for (int i = 0; i < rounds; i++)
            x = x * 2862933555777941757 + (x >> 9);
        return x | 1;
    }

    // The framework calls these lambdas.
    static long Query()
    {
        return Enumerable.Range(0, 100)
            .Where(i => Spin(500) != 0)
            .Select(i => Spin(4000) & 7)
            .Sum(i => i + (Spin(500) & 1));
    }

    static long Apply(Func<long> work) { return work() + 1; }
    static long Own() { return Apply(() => Spin(10000) & 3) + Wrapper(); }
    static long Wrapper() { return Spin(10000) + 1; }

    static readonly List<Key> keys = new List<Key> { new Key() };
    static long Search() { return keys.IndexOf(new Key()) + 1; }

    [MethodImpl(MethodImplOptions.AggressiveInlining)] static long Cheap() { return Spin(2000) + 1; }
    [MethodImpl(MethodImplOptions.AggressiveInlining)] static long Dear() { return Spin(18000) + 1; }
    static long Helpers() { return Cheap() ^ Dear(); }

    static void Main(string[] arguments)
    {
        try {
            new List<Slight> { new Slight() }.IndexOf(new Slight());
        } catch (NullReferenceException error) {
            Console.WriteLine(error.StackTrace.Contains("Slight.Equals") ? "called" : "inlined");
        }
        for (long end = ReadThreadMs() + long.Parse(arguments[1]); ReadThreadMs() < end;)
            for (int i = 0; i < 20; i++)
                if (arguments[0] == "helpers")
                    Helpers();
                else
                    Guessed();
    }

    static void Guessed()
    {
        Query();
        for (int i = 0; i < 10; i++)
            Own();
        for (int i = 0; i < 50; i++)
            Search();
    }
}

struct Slight : IEquatable<Slight>
{
    public string Text { get; set; }
    public bool Equals(Slight other) { return Text.Length == 1; }
}
