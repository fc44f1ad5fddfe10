-- Put a dataset out of its owner's reach. Its table stays for as long as a job uses it.

if call('HGET', dataset_key(args.dataset), 'owner') ~= args.owner then return 'false' end
call('HDEL', dataset_key(args.dataset), 'owner', 'preview')
stop_keeping_dataset(args.dataset)
return 'true'
