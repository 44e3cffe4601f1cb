// Scenarios whose calls are known by construction. A comment "runs N" gives a line's count.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading;

struct Pair
{
    public double First, Second;
}

class Box<T>
{
    public static T Keep(T value)
    {
        return value; // runs 2
    }
}

// Only Mono runs finalizers as it shuts down.
class Last
{
    static int sink;

    ~Last()
    {
        sink++; // runs 1
    }
}

public static class Calls
{
    static int sink;
    static Last last;

    static int Fib(int n) { return n < 2 ? n : Fib(n - 1) + Fib(n - 2); }

    static void Work() { Fib(20); }

    static void Tiny() { sink++; }

    static void InFinally() { sink++; }

    static void InCatch() { sink++; }

    static void After() { sink++; }

    static void Dive(int depth)
    {
        try {
            if (depth == 0)
                throw new InvalidOperationException();
            Dive(depth - 1);
        } finally {
            if (depth == 1)
                InFinally();
        }
    }

    static void Throws()
    {
        for (int i = 0; i < 1000; i++) {
            try {
                Dive(2);
            } catch (InvalidOperationException) {
                InCatch();
            }
            After();
        }
    }

    static void Reflect()
    {
        MethodInfo dive = typeof(Calls).GetMethod("Dive", BindingFlags.Static | BindingFlags.NonPublic);

        for (int i = 0; i < 10; i++) {
            try {
                dive.Invoke(null, new object[] { 0 });
            } catch (TargetInvocationException) {
                InCatch();
            }
            After();
        }
    }

    public static void Land() { sink++; }

    // C# has no way to ask for a tail call.
    static void TailCalls()
    {
        TypeBuilder type = AssemblyBuilder
            .DefineDynamicAssembly(new AssemblyName("Made"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Made").DefineType("Made", TypeAttributes.Public);
        ILGenerator code = type.DefineMethod("Hop", MethodAttributes.Public | MethodAttributes.Static)
            .GetILGenerator();

        code.Emit(OpCodes.Tailcall);
        code.Emit(OpCodes.Call, typeof(Calls).GetMethod("Land"));
        code.Emit(OpCodes.Ret);

        var hop = (Action)type.CreateType().GetMethod("Hop").CreateDelegate(typeof(Action));

        for (int i = 0; i < 1000; i++) {
            hop();
            After();
        }
    }

    static void Threads()
    {
        var threads = new Thread[8];

        for (int i = 0; i < threads.Length; i++)
            (threads[i] = new Thread(Work)).Start();
        foreach (Thread thread in threads)
            thread.Join();
    }

    // Long enough to be compiled again while it runs.
    static void Loop()
    {
        for (int i = 0; i < 200000; i++)
            Tiny(); // runs 200000
    }

    static int CountDown(int n) { return n == 0 ? 0 : CountDown(n - 1); }

    static Pair Mix(long a, long b, long c, long d, long e, long f, double g, double h, double i,
                    double j, double k, double l, double m, double n)
    {
        return new Pair { First = a + b + c + d + e + f, Second = g + h + i + j + k + l + m + n };
    }

    static void InAnyDomain()
    {
        sink++; // runs 3
    }

    // Only Mono has more than one.
    static void Domains()
    {
#if MONO
        AppDomain domain = AppDomain.CreateDomain("other");

        domain.DoCallBack(InAnyDomain);
        domain.DoCallBack(InAnyDomain);
        AppDomain.Unload(domain);
#endif
        InAnyDomain();
    }

    static void NeverCalled()
    {
        Tiny(); // runs 0
    }

    static void Main(string[] arguments)
    {
        int fib = Fib(20); // runs 1
        Pair pair = Mix(1, 2, 4, 8, 16, 32, 1, 2, 4, 8, 16, 32, 64, 128);

        Throws();
        Reflect();
        TailCalls();
        Threads();
        Domains();
        Loop();
        CountDown(99);
        Box<int>.Keep(1);
        Box<string>.Keep("");
        last = new Last();
        if (arguments.Length > 0)
            NeverCalled(); // runs 0
        Console.WriteLine(fib + " " + pair.First + " " + pair.Second);
    }
}
