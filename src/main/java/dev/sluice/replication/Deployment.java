package dev.sluice.replication;

import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.plan.WriteCheckpointEvents;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A plan, as read back from the store, with the ids under which its data is kept. */
public final class Deployment {
  private final SyncPlan plan;
  private final Layout layout;
  private final List<List<StoredFamily>> byPlanFamily = new ArrayList<>();
  private final Map<Integer, Definition> definitions = new LinkedHashMap<>();
  private final List<Definition> ranked = new ArrayList<>();
  private final Set<Integer> owners = new HashSet<>();
  private final List<Integer> writeCheckpointEvents = new ArrayList<>();

  Deployment(SyncPlan plan, Layout layout) {
    this.plan = plan;
    this.layout = layout;
    for (int i = 0; i < plan.families().size(); i++) {
      byPlanFamily.add(new ArrayList<>());
    }
    for (StoredFamily family : layout.families()) {
      byPlanFamily.get(family.planFamily()).add(family);
      var projections = plan.families().get(family.planFamily()).members();
      for (StoredFamily.Member member : family.members()) {
        add(Definition.member(member.definition(), family, projections.get(member.index())));
      }
    }
    for (int i = 0; i < plan.lookups().size(); i++) {
      add(Definition.lookup(lookupId(i), plan.lookups().get(i)));
    }
    for (int i = 0; i < plan.events().size(); i++) {
      Definition event = Definition.event(layout.events().get(i), plan.events().get(i));
      add(event);
      if (WriteCheckpointEvents.include(event.name())) {
        writeCheckpointEvents.add(event.id());
      }
    }
  }

  private void add(Definition definition) {
    definitions.put(definition.id(), definition);
    owners.add(definition.owner());
    if (definition.rank().level() > 0) {
      ranked.add(definition);
    }
  }

  /** The id that checkpoints name it by. */
  public int id() {
    return layout.id();
  }

  public int version() {
    return layout.version();
  }

  public SyncPlan plan() {
    return plan;
  }

  public Layout layout() {
    return layout;
  }

  /** A bucket of the plan's family is one stored bucket in each of these. */
  public List<StoredFamily> storedFamilies(int planFamily) {
    return byPlanFamily.get(planFamily);
  }

  public int lookupId(int planLookup) {
    return layout.lookups().get(planLookup);
  }

  Map<Integer, Definition> definitions() {
    return definitions;
  }

  /** The definitions that rank above another. */
  List<Definition> ranked() {
    return ranked;
  }

  Set<Integer> owners() {
    return owners;
  }

  List<Integer> writeCheckpointEvents() {
    return writeCheckpointEvents;
  }

  ReadTerms termsFor(TableName table) {
    return ReadTerms.of(plan, layout.generation(), table);
  }
}
