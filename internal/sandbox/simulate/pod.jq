# From a pod to {step, after}: what its kubelet does next, and when.

def step($name; $after): {step: $name, after: $after};
def behaviours: "slow", "crash", "init-crash", "flaky", "dies", "oom", "missing", "unready", "fail";

if .metadata.deletionTimestamp or (.status.phase | IN("Succeeded", "Failed")) then {} else

(.metadata.annotations // {}) as $annotations
| ($annotations["sandbox.settle.dev/pod"]
   // first((.spec.initContainers[]?, .spec.containers[]).image | split(":")[1:][-1] | select(IN(behaviours)))
   // "ready") as $behaviour
| ($annotations["sandbox.settle.dev/delay"] // (if $behaviour == "slow" then "3s" else null end)) as $delay
| (.spec.restartPolicy != "Always" and $behaviour != "run" and $annotations["kudo.dev/pipepod"] == null) as $finite
| [.status.initContainerStatuses[]?, .status.containerStatuses[]?] as $statuses
| [$statuses[].state.waiting.reason | values] as $waiting
| ([$statuses[].restartCount] | max) as $restarts

| if $behaviour == "manual" then {}
  elif $statuses == [] then step("create"; "0s")
  elif any($statuses[]; (.state.terminated.exitCode // 0) != 0) then step("back-off"; "300ms")

  elif $waiting == [] then
    if $behaviour == "dies" then step("crash"; $delay // "1s")
    elif $behaviour == "fail" then step("crash"; $delay // "300ms")
    elif $behaviour == "unready" then {}
    elif any(.status.containerStatuses[]; .ready | not) then step("serve"; "200ms")
    elif $finite then step("complete"; $delay // "300ms")
    else {} end

  elif $behaviour == "missing" then
    if any($waiting[]; . == "ImagePullBackOff") then {}
    elif any($waiting[]; . == "ErrImagePull") then step("back-off-pull"; "1s")
    else step("fail-pull"; "200ms") end

  else
    any($waiting[]; . == "CrashLoopBackOff") as $restarting
    # A tenth of a real kubelet's back-off.
    | (if $restarting then "\([1, 2, 4, 8, 16][$restarts] // 30)s"
       elif $finite or ($behaviour | IN("dies", "fail")) then "200ms"
       else $delay // "200ms" end) as $after
    | if $behaviour | IN("crash", "init-crash") then step("crash"; $after)
      elif $behaviour == "flaky" and ($restarting | not) then step("crash"; $after)
      elif $behaviour == "oom" then step("oom"; $after)
      elif $behaviour == "unready" then step("fail-probe"; $after)
      else step("serve"; $after) end
  end

end
