// Says that it runs, and waits until its input ends.
static class Idle {
  static void Main() {
    System.Console.WriteLine("ready");
    System.Console.ReadLine();
  }
}
