# A machine that is not asked to run is as it should be when stopped.
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  current: >-
    status.?ready.orValue(false) || self.condition('Ready').status == 'True' ||
    status.?printableStatus.orValue('') == 'Stopped' &&
    (spec.?running.orValue(true) == false || spec.?runStrategy.orValue('') in ['Halted', 'Manual'])

- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  failed: status.?phase.orValue('') == 'Failed'
  failureClass: suspect
  current: status.?phase.orValue('') in ['Succeeded', 'WaitForFirstConsumer', 'PendingPopulation']
