// A program whose heap is known, for .NET and Mono. It prints the runtime's figure for its live
// bytes and its process id, and then obeys each line of its input and prints those again.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Session { public byte[] Data = new byte[2000]; }
class Widget {
  byte[] pixels = new byte[3000];
  public Widget () { Leak.Tick += OnTick; }
  void OnTick () { pixels[0]++; }
}
class Decoy { }
class Setting { }
class Boxed { }
class Handled { }
class Local { }
class Attached { }
class Forgotten { }
class Link { public Link Next; public Link Other; }
struct Pair { public long Number; public Boxed Value; }

// The runtime's events do not tell these fields from those of Leak.
static class Before { public static object Cache; }
static class Unloaded { public static object Cache = new Decoy (); }

static class Leak {
  public const int Count = 4000;
  public static event Action Tick;
  static readonly Dictionary<int, Session> Cache = new Dictionary<int, Session> ();
  static readonly ConditionalWeakTable<object, Attached> Table =
    new ConditionalWeakTable<object, Attached> ();
  static Setting Current { get; set; }
  static Pair Structure;
  static WeakReference Weak;
  static string Secret;
  public static Link Chain;

  public static void Grow () {
    for (int i = 0; i < Count; i++) {
      Cache[Cache.Count] = new Session ();
      new Widget ();
    }
  }

  public static void Fill () {
    Before.Cache = new Decoy ();
    Current = new Setting ();
    Structure.Value = new Boxed ();
    Table.Add (Current, new Attached ());
    Weak = new WeakReference (new Forgotten ());
    Secret = new string ('q', 64);
    GCHandle.Alloc (new Handled ());
  }

  // Each link refers to two others.
  public static void Lengthen (int count) {
    for (int i = 0; i < count; i++)
      Chain = new Link { Next = Chain, Other = Chain != null ? Chain.Next : null };
  }
}

static class Program {
  static readonly ManualResetEvent Unloading = new ManualResetEvent (false);
  static readonly object Churning = new object ();
  static volatile object sink;

  static void Churn () {
    var kept = new object[2000];
    for (int i = 0;; i++) {
      kept[i % kept.Length] = sink = new byte[100 + i % 400];
      if (i % 5000 == 0) {
        lock (Churning) { }
        Thread.Sleep (1);
      }
    }
  }

  // Its stack is gone afterwards, so that no stale pointer keeps an object alive.
  static void RunAside (ThreadStart work) {
    var thread = new Thread (work);
    thread.Start ();
    thread.Join ();
  }

  [DllImport ("libc")]
  static extern int kill (int pid, int signal);
  [DllImport ("libc")]
  static extern int getpid ();

  [DllImport ("__Internal")]
  static extern int sigaction (int signal, IntPtr action, [Out] long[] old);

  // As a library does that installs a handler only where there is none.
  static void ExpectNoHandler () {
#if !DOTNET
    var action = new long[32];
    if (sigaction (2, IntPtr.Zero, action) != 0 || action[0] != 0)
      throw new InvalidOperationException ("SIGINT has a handler");
#endif
  }

  static void CollectInBackground () {
#if DOTNET
    long before = GC.GetGCMemoryInfo (GCKind.Background).Index;
    for (int i = 0; GC.GetGCMemoryInfo (GCKind.Background).Index == before; i++) {
      if (i == 500)
        throw new InvalidOperationException ("There are no background collections");
      GC.Collect (2, GCCollectionMode.Forced, false);
      Thread.Sleep (20);
    }
#endif
  }

  // The churning waits, and the collector gives back all that it can.
  static void Rest () {
    Monitor.Enter (Churning);
#if DOTNET
    GC.Collect (2, GCCollectionMode.Aggressive, true, true);
#endif
  }

  // Each copy of this assembly has static fields in use when it is unloaded.
  static void LoadAndUnload () {
#if DOTNET
    for (;;) {
      var context = new System.Runtime.Loader.AssemblyLoadContext ("plug-in", true);
      context.LoadFromAssemblyPath (typeof (Program).Assembly.Location)
        .GetType ("Unloaded").GetField ("Cache").GetValue (null);
      context.Unload ();
      Unloading.Set ();
      Thread.Sleep (20);
    }
#endif
  }

  static void Obey (string[] words) {
    switch (words[0]) {
    case "grow": Leak.Grow (); break;
    case "chain": Leak.Lengthen (int.Parse (words[1])); break;
    case "churn": new Thread (Churn) { IsBackground = true }.Start (); break;
    case "background": CollectInBackground (); break;
    case "sleep": Thread.Sleep (Timeout.Infinite); break;
    case "plug-ins":
      new Thread (LoadAndUnload) { IsBackground = true }.Start ();
      Unloading.WaitOne ();
      break;
    case "no-handler": ExpectNoHandler (); break;
    case "rest": Rest (); break;
    case "go-on": Monitor.Exit (Churning); break;
    case "exit": Environment.Exit (3); break;
    case "kill": kill (getpid (), 9); break;
    }
  }

  static void Tell () {
    Console.WriteLine ("{0} {1}", GC.GetTotalMemory (true), getpid ());
  }

  // The arguments are commands too. After "end" it reads no input.
  static void Main (string[] arguments) {
    var local = new Local ();

    RunAside (Leak.Fill);
    foreach (string argument in arguments)
      Obey (argument.Split ('='));
    Tell ();
    for (string line; Array.IndexOf (arguments, "end") < 0 && (line = Console.ReadLine ()) != null;) {
      Obey (line.Split ('='));
      Tell ();
    }
    GC.KeepAlive (local);
  }
}
