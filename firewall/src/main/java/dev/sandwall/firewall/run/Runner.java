package dev.sandwall.firewall.run;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Deadline;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.step.Step;
import dev.sandwall.firewall.step.StepResult;
import dev.sandwall.firewall.traffic.TrackedConnection;
import dev.sandwall.linux.NamespaceThread;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs tests side by side, and hands out their results in the order of the tests. */
public final class Runner {
  /** A lab stops itself at its timeout. One that is stuck in a library is given up after this. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private static final int LONGEST_FILE_NAME = 60;

  private record Job(
      TestCase test,
      int number,
      CompletableFuture<Long> started,
      CompletableFuture<TestResult> result) {}

  private final RunOptions options;

  public Runner(RunOptions options) {
    this.options = options;
  }

  public List<TestResult> run(List<? extends TestCase> tests) {
    var all = new ArrayList<TestResult>();
    try (Results results = start(tests)) {
      results.forEachRemaining(all::add);
    }
    return all;
  }

  public Results start(List<? extends TestCase> tests) {
    return new Results(tests);
  }

  /** The results of running tests, each as its turn comes. Closing starts no further test. */
  public final class Results implements Iterator<TestResult>, AutoCloseable {
    private final Queue<Job> unreported = new ArrayDeque<>();
    private final Queue<Job> waiting;

    private Results(List<? extends TestCase> tests) {
      for (TestCase test : tests) {
        unreported.add(
            new Job(
                test, unreported.size() + 1, new CompletableFuture<>(), new CompletableFuture<>()));
      }
      waiting = new ConcurrentLinkedQueue<>(unreported);
      for (int i = 0; i < Math.min(options.jobs(), tests.size()); i++) {
        startWorker(waiting);
      }
    }

    @Override
    public boolean hasNext() {
      return !unreported.isEmpty();
    }

    @Override
    public TestResult next() {
      return await(unreported.remove(), waiting);
    }

    @Override
    public void close() {
      waiting.clear();
      unreported.clear();
    }
  }

  private void startWorker(Queue<Job> waiting) {
    Runnable work =
        () -> {
          for (Job job = waiting.poll(); job != null; job = waiting.poll()) {
            job.started.complete(System.nanoTime());
            try {
              job.result.complete(run(job.test, job.number));
            } catch (RuntimeException | Error e) {
              job.result.completeExceptionally(e);
            }
          }
        };
    new NamespaceThread("sandwall-test", work).start();
  }

  private TestResult await(Job job, Queue<Job> waiting) {
    Duration timeout = options.lab().timeout();
    long start = job.started.join();
    try {
      long left = timeout.plus(GRACE).toNanos() - (System.nanoTime() - start);
      return job.result.get(left, TimeUnit.NANOSECONDS);
    } catch (TimeoutException stuck) {
      startWorker(waiting);
      return TestResult.error(job.test, Deadline.exceeded(timeout), since(start));
    } catch (ExecutionException e) {
      Problem crash = Problem.crash(Objects.requireNonNull(e.getCause()));
      return TestResult.error(job.test, crash, since(start));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SandwallException(Problem.Kind.TIMEOUT, "the run was interrupted", null);
    }
  }

  private TestResult run(TestCase entry, int number) {
    if (entry instanceof TestCase.Invalid invalid) {
      return TestResult.error(entry, invalid.problem(), Duration.ZERO);
    }
    var test = (FirewallTest) entry;
    long start = System.nanoTime();
    List<StepResult> steps = List.of();
    List<TrackedConnection> conntrack = List.of();
    Problem problem = null;
    try (Lab lab = test.startLab(options.lab())) {
      Path directory = options.pcapDirectory();
      if (directory != null) {
        lab.record(
            name ->
                directory.resolve("%03d-%s-%s.pcap".formatted(number, slug(test.name()), name)));
      }
      steps = Step.runAll(test.steps(), lab);
      problem = firstProblem(steps);
      if (problem == null && options.listsConntrack()) {
        conntrack = lab.conntrack(TestResult.MOST_TRACKED);
      }
    } catch (SandwallException e) {
      problem = problem != null ? problem : e.problem().orAt(test.location());
    }
    return new TestResult(test.name(), test.location(), steps, problem, conntrack, since(start));
  }

  private static @Nullable Problem firstProblem(List<StepResult> steps) {
    for (StepResult step : steps) {
      Problem problem = step.problem() != null ? step.problem() : firstProblem(step.steps());
      if (problem != null) {
        return problem;
      }
    }
    return null;
  }

  private static String slug(String name) {
    String plain = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    return plain.substring(0, Math.min(plain.length(), LONGEST_FILE_NAME)).replaceAll("^-|-$", "");
  }

  private static Duration since(long start) {
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
