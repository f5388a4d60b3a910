package dev.sluice.testing;

import dev.sluice.source.ChangeStream;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.LogWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Lets a test act just before or after a call to the real source or store, by method name. */
public final class Hooks {
  public static final Runnable CRASH =
      () -> {
        throw new IllegalStateException("A fault planted by the test.");
      };

  private final Map<String, Runnable> before = new ConcurrentHashMap<>();
  private final Map<String, Runnable> after = new ConcurrentHashMap<>();
  private final Map<String, Consumer<Object>> watchers = new ConcurrentHashMap<>();
  private final Map<String, Consumer<Object>> resultWatchers = new ConcurrentHashMap<>();
  private final Map<String, AtomicInteger> calls = new ConcurrentHashMap<>();

  public void before(String method, Runnable action) {
    before.put(method, action);
  }

  /** Shows the first argument of each call. */
  public void watch(String method, Consumer<Object> watcher) {
    watchers.put(method, watcher);
  }

  /** Shows the result of each call, which may be null. */
  public void watchResult(String method, Consumer<Object> watcher) {
    resultWatchers.put(method, watcher);
  }

  public void after(String method, Runnable action) {
    after.put(method, action);
  }

  /** Acts at the nth call from now, and at no other. */
  public static Runnable at(int nth, Runnable action) {
    var count = new AtomicInteger();
    return () -> {
      if (count.incrementAndGet() == nth) {
        action.run();
      }
    };
  }

  public void clear() {
    before.clear();
    after.clear();
  }

  public int calls(String method) {
    return counter(method).get();
  }

  private AtomicInteger counter(String method) {
    return calls.computeIfAbsent(method, _ -> new AtomicInteger());
  }

  public <T> T wrap(Class<T> type, T real) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) -> {
              counter(method.getName()).incrementAndGet();
              before.getOrDefault(method.getName(), () -> {}).run();
              if (arguments != null) {
                watchers.getOrDefault(method.getName(), _ -> {}).accept(arguments[0]);
              }
              Object result;
              try {
                result = method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
              resultWatchers.getOrDefault(method.getName(), _ -> {}).accept(result);
              after.getOrDefault(method.getName(), () -> {}).run();
              if (result instanceof ChangeStream stream) {
                return wrap(ChangeStream.class, stream);
              }
              if (result instanceof LogCleaner cleaner) {
                return wrap(LogCleaner.class, cleaner);
              }
              return result instanceof Optional<?> lease
                      && lease.orElse(null) instanceof LogWriter writer
                  ? Optional.of(wrap(LogWriter.class, writer))
                  : result;
            }));
  }
}
