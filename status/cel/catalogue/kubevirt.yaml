# A machine that is not asked to run is as it should be when stopped.
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  failed: >-
    self.condition('Failure').status == 'True' ||
    status.?printableStatus.orValue('') in ['CrashLoopBackOff', 'ErrImagePull', 'ImagePullBackOff', 'DataVolumeError']
  failureClass: suspect
  current: >-
    cel.bind(stopped, status.?printableStatus.orValue('') == 'Stopped',
      spec.?running.orValue(true) == false || spec.?runStrategy.orValue('') == 'Halted' ? stopped :
      status.?ready.orValue(false) || self.condition('Ready').status == 'True' || stopped && spec.?runStrategy.orValue('') == 'Manual')

- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  failed: status.?phase.orValue('') == 'Failed'
  failureClass: suspect
  current: status.?phase.orValue('') in ['Succeeded', 'WaitForFirstConsumer', 'PendingPopulation']
