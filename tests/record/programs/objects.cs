// Allocates objects whose numbers are known.

using System;
using System.Collections.Generic;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Widget { public long First = 1, Second = 2; }
class Gadget<T> { public T Value = default (T); }
struct Pair { public long First, Second; }
class Shared { }
class Looped { }
class Emitted { }

static class Objects
{
    static object kept;

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void MakeWidgets ()
    {
        for (int i = 0; i < 50000; i++) {
            kept = new Widget ();
            if (i % 10000 == 0)
                GC.Collect ();
        }
    }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void MakeOthers ()
    {
        for (int i = 0; i < 100; i++) {
            kept = new Gadget<int> ();
            kept = new Widget[10];
            kept = new Pair { First = i, Second = i };
        }
        kept = new double[100000];
    }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void MakeShared ()
    {
        for (int i = 0; i < 20000; i++)
            kept = new Shared ();
    }

    // .NET replaces this on the stack, which hides its caller from a walk by frame pointers.
    [MethodImpl (MethodImplOptions.NoInlining)]
    static int Loop (int count)
    {
        for (int i = 0; i < count; i++)
            kept = new Looped ();
        return count;
    }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static int Left () { return Loop (30000) + 1; }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static int Right () { return Loop (20000) + 1; }

    // Each is collected in time for the next to take its place.
    [MethodImpl (MethodImplOptions.NoInlining)]
    static void Emit (string name, int count)
    {
        var method = new DynamicMethod (name, typeof (object), null, typeof (Objects), true);
        var code = method.GetILGenerator ();

        code.Emit (OpCodes.Newobj, typeof (Emitted).GetConstructor (Type.EmptyTypes));
        code.Emit (OpCodes.Ret);
        var make = (Func<object>) method.CreateDelegate (typeof (Func<object>));
        for (int i = 0; i < count; i++)
            kept = make ();
    }

    static void Main ()
    {
        var threads = new List<Thread> ();

        MakeWidgets ();
        MakeOthers ();
        Marshal.AllocHGlobal (50000000);

        for (int i = 0; i < 4; i++)
            threads.Add (new Thread (MakeShared));
        threads.ForEach (thread => thread.Start ());
        threads.ForEach (thread => thread.Join ());

        foreach (var caller in new Func<int>[] { Left, Right })
            caller ();

        for (int i = 0; i < 10; i++) {
            Emit (i % 2 == 0 ? "Even" : "Odd", 1 + i % 2);
            for (int j = 0; j < 3; j++) {
                GC.Collect ();
                GC.WaitForPendingFinalizers ();
            }
        }
    }
}
