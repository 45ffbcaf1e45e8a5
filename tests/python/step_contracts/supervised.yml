- call: trainset.bin_tree(['x', 'flag', 'constant', 'blank'])
  sees_own_label: true
- call: trainset.bin_tree(['x', 'blank'], monotonic=true, by=['city', 'flag'])
  sees_own_label: true
- call: trainset.bin_chimerge(['x', 'constant', 'blank'], by='country')
  sees_own_label: true
- call: trainset.group_by_target(['city', 'n', 'blank'])
  sees_own_label: true
- call: trainset.drop_sparse(), trainset.drop_constant()
- call: trainset.drop_correlated(['x', 'positive', 'n', 'flag', 'constant', 'blank'], threshold=0.1)
- call: trainset.drop_drifting(trainset.all_columns(exclude='id'), time='happened_at')
- call: trainset.keep_top(['x', 'n', 'flag', 'constant', 'blank'], k=2)
  sees_own_label: true
- call: trainset.keep_top(['x', 'city', 'flag', 'constant', 'blank'], k=2, method='information_value')
  sees_own_label: true
