package dev.sluice.replication;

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
              .computeIfAbsent(members.getFirst().projection(), _ -> new ArrayList<>())
              .add(new RunningFamily(family, members));
        }
      }
      for (Definition definition : deployment.definitions().values()) {
        if (definition.isLookup() && !spoiled.contains(definition.id())) {
          lookups.putIfAbsent(definition.projection(), definition.id());
        }
      }
    }
  }

  Deployment layOut(int version, SyncPlan plan) {
    int id = ids.getAsInt();
    List<StoredFamily> families = new ArrayList<>();
    for (int index = 0; index < plan.families().size(); index++) {
      families.addAll(layOut(index, plan.families().get(index)));
    }
    List<Integer> lookupIds = new ArrayList<>();
    for (RowProjection lookup : plan.lookups()) {
      lookupIds.add(lookups.computeIfAbsent(lookup, _ -> ids.getAsInt()));
    }
    return new Deployment(plan, new Layout(id, version, families, lookupIds));
  }

  private List<StoredFamily> layOut(int planFamily, Family family) {
    Map<RowProjection, Integer> unplaced = new LinkedHashMap<>();
    for (int index = 0; index < family.members().size(); index++) {
      unplaced.putIfAbsent(family.members().get(index), index);
    }
    List<StoredFamily> stored = new ArrayList<>();
    for (RowProjection projection : family.members()) {
      for (RunningFamily running : familiesByFirstMember.getOrDefault(projection, List.of())) {
        if (running.members().stream().allMatch(member -> unplaced.containsKey(member.projection()))
            && taken.add(running.stored().id())) {
          List<StoredFamily.Member> members = new ArrayList<>();
          for (Definition member : running.members()) {
            members.add(
                new StoredFamily.Member(
                    member.id(), Objects.requireNonNull(unplaced.remove(member.projection()))));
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
