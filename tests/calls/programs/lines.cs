// Lines whose counts are known by construction. A comment "runs N" gives one.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

class Link
{
    public Link Next;
    public int Size { get; set; } // runs 2

    public int MeasureNext()
    {
        Link next = Next; // runs 3
        int size = next.Next.Size; // runs 3
        return size + 1; // runs 1
    }
}

static class Lines
{
    static int sink;
    static volatile bool isSpinning, mayStop;

    static void Branches(int i)
    {
        if (i % 4 == 0) // runs 12
            sink++; // runs 3
        else
            sink--; // runs 9
        switch (i % 6) {
        case 0:
            sink += 2; // runs 2
            break;
        case 1:
        case 2:
        case 3:
            sink += 3; // runs 6
            break;
        case 7:
            sink += 4; // runs 0
            break;
        }
        if (i < 5) sink++; else sink--; // runs 12
    }

    static int Fail(int i)
    {
        if (i > 0)
            throw new InvalidOperationException(); // throws, runs 4
        return i;
    }

    static void Handlers(int i)
    {
        try {
            Fail(i); // runs 5
            sink++; // runs 1
        } catch (InvalidOperationException error) when (i == 1) {
            Console.WriteLine(new StackTrace(error, true).GetFrame(0).GetFileLineNumber()); // runs 1
        } catch (Exception) {
            sink--; // runs 3
        } finally {
            sink += 2; // runs 5
        }
    }

    static void Faults(int[] values, int index, int divisor)
    {
        int value = values[index]; // runs 3
        int share = value / divisor; // runs 2
        sink += share; // runs 1
    }

    static void Try(Action work)
    {
        try { work(); } catch (SystemException) { }
    }

    static T Keep<T>(T value)
    {
        return value; // runs 3
    }

    static async Task Pause()
    {
        for (int i = 0; i < 10; i++) // runs 11
            await Task.Yield(); // runs 10
        sink++; // runs 1
    }

    static IEnumerable<int> Count()
    {
        yield return 1; // runs 2
        yield return 2; // runs 1
    }

    static unsafe int Stack(int length)
    {
        int* values = stackalloc int[length]; // runs 1
        ReadOnlySpan<byte> bytes = new byte[] { 1, 2, 3 }; // runs 1
        return (values[0] = bytes[2]) + new[] { 4, 5, 6, 7 }.Length; // runs 1
    }

    // Long enough to be compiled again on the way.
    static void Share()
    {
        for (int i = 0; i < 250000; i++) // runs 1000004
            sink ^= i; // runs 1000000
    }

    // A collection has to stop this loop.
    static void Spin()
    {
        while (!mayStop)
            isSpinning = true;
    }

    static int Never()
    {
        sink++; // runs 0
        return new[] { 1 }.Sum(
            i => i * 2); // runs 0
    }

    static void Main(string[] arguments)
    {
        for (int i = 0; i < 12; i++)
            Branches(i);
        for (int i = 0; i < 5; i++)
            Handlers(i);
        Try(() => Faults(new int[1], 1, 1));
        Try(() => Faults(new int[1], 0, 0));
        Try(() => Faults(new int[1], 0, 1));
        Try(() => new Link().MeasureNext());
        Try(() => new Link { Next = new Link() }.MeasureNext());
        Try(() => new Link { Next = new Link { Next = new Link() } }.MeasureNext());
        sink += new Link().Size + Keep(1) + Keep("").Length + (int)Keep(2.0);
        Pause().Wait();
        sink += Count().First() + Count().Sum(
            i => i + 1); // runs 2
        Console.WriteLine(Stack(2));

        var threads = Enumerable.Range(0, 4).Select(i => new Thread(Share)).ToList();
        threads.Add(new Thread(Spin));
        threads.ForEach(thread => thread.Start());
        SpinWait.SpinUntil(() => isSpinning);
        GC.Collect();
        mayStop = true;
        threads.ForEach(thread => thread.Join());

        if (arguments[0] == "killed")
            Process.GetCurrentProcess().Kill();
    }
}
