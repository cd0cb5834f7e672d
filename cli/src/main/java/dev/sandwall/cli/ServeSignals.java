package dev.sandwall.cli;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;

/**
 * SIGTERM and SIGINT, for the thread that makes this. The first ends {@link #await}, and a later
 * one interrupts the thread.
 *
 * <p>A shutdown hook could drain too, but the exit code would then report a failure. The JDK keeps
 * sun.misc.Signal for this use, and only reflection reaches it without a compiler warning.
 */
final class ServeSignals implements AutoCloseable {
  private final Thread owner = Thread.currentThread();
  private final CountDownLatch received = new CountDownLatch(1);
  private final Map<String, Object> formerHandlers = new HashMap<>();

  ServeSignals() {
    Object handler = reflecting(this::newHandler);
    for (String name : List.of("TERM", "INT")) {
      formerHandlers.put(name, reflecting(() -> handle(name, handler)));
    }
  }

  /** An interrupt counts as both signals. */
  void await() {
    try {
      received.await();
    } catch (InterruptedException e) {
      owner.interrupt();
    }
  }

  @Override
  public void close() {
    formerHandlers.forEach((name, former) -> reflecting(() -> handle(name, former)));
  }

  private synchronized void receive() {
    if (received.getCount() == 0) {
      owner.interrupt();
    }
    received.countDown();
  }

  private Object newHandler() throws ReflectiveOperationException {
    var run =
        MethodHandles.publicLookup()
            .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
            .bindTo((Runnable) this::receive);
    return MethodHandleProxies.asInterfaceInstance(
        Class.forName("sun.misc.SignalHandler"), MethodHandles.dropArguments(run, 0, Object.class));
  }

  private static Object reflecting(Callable<Object> call) {
    try {
      return call.call();
    } catch (Exception e) {
      throw new LinkageError("this JDK cannot catch signals", e);
    }
  }

  /** Returns the handler that was there. */
  private static Object handle(String name, Object handler) throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    Method handle = signal.getMethod("handle", signal, Class.forName("sun.misc.SignalHandler"));
    return handle.invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
  }
}
