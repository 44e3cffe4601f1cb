// One of each kind of method. A comment of the form "// @mark" marks a line for the tests.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Shop.Core
{
    public class Cart<T> : IEnumerable
    {
        public class Line<U>
        {
            public Dictionary<T, List<U>> Group<V>(V key, KeyValuePair<T, U>[] pairs) { return null; }
        }

        public class Plain
        {
            public Cart<int>.Line<string> Make(Dictionary<T, int>.Enumerator at) { return null; }
        }

        static int made;
        static Cart() { made = 1; }
        public Cart(int size) { made += size; }
        ~Cart() { made--; }

        public int Count { get { return made; } set { made = value; } }
        public T this[int index] { get { return default(T); } set { } }
        public event Action Changed { add { } remove { } }

        IEnumerator IEnumerable.GetEnumerator() { yield return made; }
    }

    public struct Money
    {
        public static Money operator +(Money left, Money right) { return left; }
        public static bool operator <=(Money left, Money right) { return true; }
        public static bool operator >=(Money left, Money right) { return true; }
        public static implicit operator decimal(Money money) { return 0; }
        public int get_Change() { return 0; }
    }

    public abstract class Shape
    {
        public abstract void NoBody();
    }

    public static unsafe class Kinds
    {
        public static void Numbers(bool a, char b, sbyte c, byte d, short e, ushort f, uint g,
                                   long h, ulong i, float j, double k, object l) { }
        public static void Arrays(int[] a, string[,] b, int[][,] c) { }
        public static void References(ref int a, out string b) { b = null; }
        public static void* Pointers(byte** a, IntPtr b, int? c) { return null; }
#if ROSLYN
        public static ref (int, string) Newer(in Money a, delegate* unmanaged<int, void> b) { throw null; }
#endif
    }

    public static class Program
    {
        static async Task<int> Fetch(int count)
        {
            await Task.Yield();
            return count; // @fetched
        }

        static async Task<int> Fetch(string name)
        {
            await Task.Yield();
            return name.Length;
        }

        static IEnumerable<T> Repeat<T>(T item) { yield return item; }

        static Func<int> Capture(int value) { return () => value + 1; }
        static Func<int> Capture(long value) { return () => 2; }
        static Func<Task> Later() { return async () => await Task.Yield(); }

#if ROSLYN
        static int Outer(int n)
        {
            return Twice(n);
            static int Twice(int m) => 2 * m;
        }
#endif

        static int Sum(int limit)
        {
            int total = 0; // @first
            for (int i = 0; i < limit; i++)
                total += i; // @loop
            return total; // @last
        }

        public static void Main()
        {
            Console.WriteLine(typeof(Program).Module.ModuleVersionId);
            Console.WriteLine(new Func<int, int>(Sum).Method.MetadataToken);
        }
    }
}
