# These get a status only once an agent selects them.
- apiVersion: operator.victoriametrics.com/v1beta1
  kinds: [VMServiceScrape, VMPodScrape, VMNodeScrape, VMStaticScrape, VMScrapeConfig, VMProbe, VMRule, VMAlertmanagerConfig, VMUser]
  inProgress: status.?updateStatus.orValue('') == 'failed'
  current: "true"
