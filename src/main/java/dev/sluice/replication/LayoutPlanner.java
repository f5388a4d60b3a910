package dev.sluice.replication;

import dev.sluice.plan.EventDefinition;
import dev.sluice.plan.Family;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.SyncPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntSupplier;

/**
 * Gives ids to a plan's definitions, keeping those of running definitions that behave the same.
 *
 * <p>A running family is kept only if all its members are in one family of the new plan, and so
 * still share their audience. Projections left over form a new family.
 */
final class LayoutPlanner {
  private final Map<RowProjection, List<RunningFamily>> familiesByFirstMember = new HashMap<>();
  private final Map<RowProjection, Integer> lookups = new HashMap<>();
  private final Map<EventDefinition, Integer> events = new HashMap<>();
  private final Set<Integer> taken = new HashSet<>();
  private final IntSupplier ids;

  private record RunningFamily(StoredFamily stored, List<Definition> members) {}

  /**
   * Prepares to lay out one plan.
   *
   * @param running in order of preference
   * @param spoiled ids of definitions whose data cannot be kept
   */
  LayoutPlanner(List<Deployment> running, Set<Integer> spoiled, IntSupplier ids) {
    this.ids = ids;
    for (Deployment deployment : running) {
      for (StoredFamily family : deployment.layout().families()) {
        List<Definition> members =
            family.members().stream()
                .map(member ->
                    Objects.requireNonNull(deployment.definitions().get(member.definition())))
                .toList();
        if (!members.isEmpty()
            && members.stream().noneMatch(member -> spoiled.contains(member.id()))) {
          familiesByFirstMember
              .computeIfAbsent(members.getFirst().projections().getFirst(), _ -> new ArrayList<>())
              .add(new RunningFamily(family, members));
        }
      }
      offer(deployment.plan().lookups(), deployment.layout().lookups(), spoiled, lookups);
      offer(deployment.plan().events(), deployment.layout().events(), spoiled, events);
    }
  }

  private static <T> void offer(
      List<T> running, List<Integer> ids, Set<Integer> spoiled, Map<T, Integer> reusable) {
    for (int i = 0; i < running.size(); i++) {
      if (!spoiled.contains(ids.get(i))) {
        reusable.putIfAbsent(running.get(i), ids.get(i));
      }
    }
  }

  Deployment layOut(Survey survey) {
    SyncPlan plan = survey.plan();
    int id = ids.getAsInt();
    List<StoredFamily> families = new ArrayList<>();
    for (int index = 0; index < plan.families().size(); index++) {
      families.addAll(layOut(index, plan.families().get(index)));
    }
    return new Deployment(
        plan,
        new Layout(
            id,
            survey.version(),
            survey.generation(),
            families,
            idsOf(plan.lookups(), lookups),
            idsOf(plan.events(), events)));
  }

  private <T> List<Integer> idsOf(List<T> wanted, Map<T, Integer> reusable) {
    return wanted.stream().map(one -> reusable.computeIfAbsent(one, _ -> ids.getAsInt())).toList();
  }

  private List<StoredFamily> layOut(int planFamily, Family family) {
    Map<RowProjection, Integer> unplaced = new LinkedHashMap<>();
    for (int index = 0; index < family.members().size(); index++) {
      unplaced.putIfAbsent(family.members().get(index), index);
    }
    List<StoredFamily> stored = new ArrayList<>();
    for (RowProjection projection : family.members()) {
      for (RunningFamily running : familiesByFirstMember.getOrDefault(projection, List.of())) {
        if (running.members().stream()
                .allMatch(member -> unplaced.containsKey(member.projections().getFirst()))
            && taken.add(running.stored().id())) {
          List<StoredFamily.Member> members = new ArrayList<>();
          for (Definition member : running.members()) {
            members.add(
                new StoredFamily.Member(
                    member.id(),
                    Objects.requireNonNull(unplaced.remove(member.projections().getFirst()))));
          }
          stored.add(
              new StoredFamily(
                  running.stored().id(), running.stored().name(), planFamily, members));
        }
      }
    }
    if (!unplaced.isEmpty()) {
      int id = ids.getAsInt();
      List<StoredFamily.Member> members = new ArrayList<>();
      unplaced
          .values()
          .forEach(index -> members.add(new StoredFamily.Member(ids.getAsInt(), index)));
      stored.add(new StoredFamily(id, family.name(), planFamily, members));
    }
    return stored;
  }
}
