package settle

// None is the former name of [NoTime].
const None = NoTime
