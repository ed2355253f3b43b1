module attributes {transform.with_named_sequence} {
  transform.named_sequence private @declared(!transform.any_op {transform.readonly}) -> !transform.any_op
  transform.named_sequence @matcher(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @action(%op: !transform.any_op {transform.readonly}) -> (!transform.any_op, !transform.any_op) attributes {tag} {
    transform.yield %op, %op : !transform.any_op, !transform.any_op
  }
  transform.named_sequence @main(%root: !transform.any_op {transform.consumed}) {
    %new, %a, %b = transform.foreach_match restrict_root in %root @matcher -> @action, @declared -> @action
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %copies:2 = transform.replicate num(%new) %a, %b : !transform.any_op, !transform.any_op, !transform.any_op
    transform.yield
  }
}

// -----
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %first = get_operand %root[0] : (!transform.any_op) -> !transform.any_value
  %others = get_operand %root[except(0, -1)] : (!transform.any_op) -> !transform.any_value
  %all = get_result %root[all] : (!transform.any_op) -> !transform.any_value
  sequence %root : (!transform.any_op) failures(suppress) {
  ^bb0(%op: !transform.any_op):
  }
  %same = sequence %root, %first : !transform.any_op, !transform.any_value -> !transform.any_op failures(propagate) {
  ^bb0(%op: !transform.any_op, %value: !transform.any_value):
    yield %op : !transform.any_op
  }
  transform.match.structured %root : !transform.any_op {
  ^bb0(%op: !transform.any_op):
    transform.match.structured.yield
  }
  %rank, %op = transform.match.structured %root : (!transform.any_op) -> (!transform.param<i64>, !transform.any_op) {
  ^bb0(%op: !transform.any_op):
    %rank = transform.match.structured.rank %op : (!transform.any_op) -> !transform.param<i64>
    transform.match.structured.yield %rank, %op : !transform.param<i64>, !transform.any_op
  }
}

// -----
!op = !transform.any_op
!size = !transform.param<i64>
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %low, %high, %point = transform.structured.multitile_sizes %root {dimension = 0, target_size = 3} : (!op) -> !size
  %tiles, %chunks = transform.structured.continuous_tile_sizes %root {dimension = 0, target_size = 9} : (!op) -> !op
  %0 = transform.structured.split %root after 4 {dimension = 1} : !op
  %1 = transform.structured.split %0 after %point {dimension = 0, multiway} : !op, !size
  %2, %loops:3 = transform.structured.tile_using_for %1 tile_sizes [2, [4], 0, %low] : (!op, !size) -> (!op, !op, !op, !op)
  %3, %by_count = transform.structured.tile_using_forall %2 num_threads [%high, 2] : (!op, !size) -> (!op, !op)
  %4, %by_size = transform.structured.tile_using_forall %3 tile_sizes *(%tiles) : (!op, !op) -> (!op, !op)
  transform.structured.vectorize %4 vector_sizes [[8], %low] : !op, !size
  transform.structured.vectorize %by_size : !op
}

// -----
!op = !transform.any_op
!any = !transform.any_param
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %two = transform.param.constant 2 -> !any
  %0 = apply_registered_pass "cse" to %root : (!op) -> !op
  %1 = apply_registered_pass "canonicalize" with options = {a = %two, "b-c" = ["x", [%two], 3 : i32], d = true} to %0
      : (!op, !any, !any) -> !op
  transform.tune.alternatives<"fixed"> selected_region = 1 { transform.yield }, { transform.yield }
  transform.tune.alternatives<"chosen"> selected_region = %two : !any { transform.yield }, { transform.yield }
  transform.tune.alternatives<"open"> { transform.yield }
}
