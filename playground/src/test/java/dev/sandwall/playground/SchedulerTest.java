package dev.sandwall.playground;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.playground.Scheduler.Ticket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  @Test
  void aLoneClientFillsEveryRunnerAndTheQueue() {
    var scheduler = new Scheduler(4, 3);
    List<Ticket> tickets = ready(scheduler, "a", 7);

    assertThat(tickets)
        .extracting(Ticket::holdsRunner)
        .containsExactly(true, true, true, true, false, false, false);
    assertRefused(429, () -> scheduler.enter("a"));
  }

  @Test
  void aNewcomerStartsAtOnceBesideAClientThatHoldsEverything() {
    var scheduler = new Scheduler(4, 3);
    List<Ticket> hog = ready(scheduler, "hog", 7);

    assertThat(ready(scheduler, "b").holdsRunner()).isTrue();
    assertThat(ready(scheduler, "c").holdsRunner()).isTrue();
    assertThat(hog.getLast().holdsRunner()).isFalse();
  }

  @Test
  void aLighterClientTakesTheHeaviestOnesLastPlaceAndTheNextRunner() {
    var scheduler = new Scheduler(1, 3);
    List<Ticket> hog = ready(scheduler, "hog", 4);
    Ticket onTheSpare = ready(scheduler, "b");

    Ticket light = ready(scheduler, "c");
    assertRefused(429, hog.getLast()::holdsRunner);
    onTheSpare.close();

    assertThat(light.holdsRunner()).isTrue();
    assertThat(hog.get(1).holdsRunner()).isFalse();
  }

  @Test
  void clientsWithEqualSharesTakeTurns() {
    var scheduler = new Scheduler(1, 10);
    ready(scheduler, "holds the runner");
    Ticket spare = ready(scheduler, "holds the spare");
    List<Ticket> a = ready(scheduler, "a", 2);
    List<Ticket> b = ready(scheduler, "b", 2);

    for (Ticket next : List.of(a.get(0), b.get(0), a.get(1), b.get(1))) {
      assertThat(next.holdsRunner()).isFalse();
      spare.close();
      assertThat(next.holdsRunner()).isTrue();
      spare = next;
    }
  }

  @Test
  void aServerFullOfEqualsIsBusy() {
    var scheduler = new Scheduler(1, 1);
    List.of("a", "b", "c").forEach(client -> ready(scheduler, client));

    assertRefused(503, () -> scheduler.enter("d"));
  }

  @Test
  void aSlowUploadHoldsNoRunner() {
    var scheduler = new Scheduler(1, 1);
    Ticket uploading = scheduler.enter("a");

    assertThat(ready(scheduler, "a").holdsRunner()).isTrue();
    assertThat(uploading.holdsRunner()).isFalse();
  }

  @Test
  void drainingKeepsTheQueueAndDismissingEmptiesIt() throws InterruptedException {
    var scheduler = new Scheduler(1, 2);
    List<Ticket> tickets = ready(scheduler, "a", 3);

    scheduler.drain(Duration.ZERO);
    assertRefused(503, () -> scheduler.enter("b"));
    tickets.getFirst().close();
    scheduler.dismiss();

    assertThat(tickets.get(1).holdsRunner()).isTrue();
    assertRefused(503, tickets.get(2)::holdsRunner);
  }

  /** A step from 0 up is that client's request; a negative one ends an earlier request. */
  @Property(seed = "5", tries = 300)
  void boundsHoldAndNoRunnerIdlesWhileARequestWaits(
      @ForAll @IntRange(min = 1, max = 5) int runners,
      @ForAll @IntRange(max = 5) int queue,
      @ForAll List<@IntRange(min = -4, max = 6) Integer> steps) {
    var scheduler = new Scheduler(runners, queue);
    int spare = Scheduler.spareFor(runners);
    var open = new ArrayList<Ticket>();
    for (int step : steps) {
      if (step < 0 && !open.isEmpty()) {
        open.remove(-step % open.size()).close();
      } else {
        try {
          open.add(ready(scheduler, "client " + step));
        } catch (Refusal full) {
          assertThat(scheduler.running() + scheduler.waiting())
              .isGreaterThanOrEqualTo(runners + queue);
        }
      }
      assertThat(scheduler.running())
          .isBetween(scheduler.waiting() > 0 ? runners : 0, runners + spare);
      assertThat(scheduler.running() + scheduler.waiting())
          .isLessThanOrEqualTo(runners + spare + queue);
    }
    open.forEach(Ticket::close);
    assertThat(List.of(scheduler.running(), scheduler.waiting())).containsOnly(0);
  }

  private static Ticket ready(Scheduler scheduler, String client) {
    Ticket ticket = scheduler.enter(client);
    ticket.ready();
    return ticket;
  }

  private static List<Ticket> ready(Scheduler scheduler, String client, int count) {
    return Stream.generate(() -> ready(scheduler, client)).limit(count).toList();
  }

  private static void assertRefused(int status, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.status().getCode()).isEqualTo(status));
  }
}
