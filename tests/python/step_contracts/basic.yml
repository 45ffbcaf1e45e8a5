- call: trainset.standardize(['x', 'n', 'constant', 'blank'])
- call: trainset.standardize(['x', 'blank'], by='city', suffix='_z')
- call: trainset.impute(['x', 'n', 'constant', 'blank'], strategy='median', by=['country', 'city'])
- call: trainset.impute(['x', 'n', 'city', 'flag', 'happened_at', 'blank'], strategy='mode', by='country')
- call: trainset.bin_quantile(['x', 'n', 'constant', 'blank'], bins=4)
- call: trainset.bin_quantile(['x', 'constant', 'blank'], bins=3, by='city')
- call: trainset.one_hot(['city', 'n', 'flag', 'blank'])
- call: trainset.target_encode(['city', 'n', 'constant', 'blank'], smoothing=2)
  reads_numbers_as_categories: true
- call: trainset.target_encode('city', smoothing=0, toward='country', multiclass=true)
- call: trainset.min_max(['x', 'constant', 'blank'], by='country'), trainset.robust_scale(['positive', 'n', 'flag'], by='n', suffix='_r')
- call: trainset.log1p(['positive', 'blank']), trainset.log1p('x', signed=true), trainset.bin_log(['n', 'constant'])
  depends_on_scale: true
- call: trainset.gauss_rank(['x', 'n', 'constant', 'blank']), trainset.gauss_rank('positive', by='city')
- call: trainset.flag_outliers(['x', 'constant', 'blank'], deviations=1), trainset.clip(['x', 'constant', 'blank'], iqr=0.5, by='country')
- call: trainset.drop_outliers(['x', 'constant', 'blank'], quantiles=[0.1, none]), trainset.min_max('x')
  drops_rows: true
- call: trainset.bin_width(['x', 'constant', 'blank'], by='country'), trainset.bin_edges('n', [1, 3], names=['low', 'mid', "o'er"])
- call: >-
    trainset.map_values('city', {'Lyon': 'south', none: 'nowhere'}, suffix='_region'), trainset.drop('text'),
    trainset.group_rare(['city', 'n', 'blank'], min_count=5, to='country')
- call: >-
    trainset.cross(['city', 'n', 'blank'], order=2), trainset.product(['x', 'n', 'blank'], order=2), trainset.quotient('x', 'n'),
    trainset.flag_missing(['x', 'city', 'blank'])
- call: >-
    trainset.ordinal_encode(['city', 'x', 'flag', 'blank'], suffix='_code'), trainset.binary_encode(['city', 'n', 'blank'], suffix='_bit'),
    trainset.count_encode(['city', 'happened_at']), trainset.hash_encode(['text', 'blank'], buckets=4)
- call: trainset.woe_encode(['city', 'constant', 'blank'], suffix='_woe'), trainset.odds_ratio_encode(['city', 'constant', 'blank'])
  reads_numbers_as_categories: true
- call: trainset.gauss_rank('x', by='country'), trainset.standardize('x'), trainset.drop_outliers('x'), trainset.bin_width('x')
  drops_rows: true
