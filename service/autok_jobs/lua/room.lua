-- Whether an upload of this size would be accepted now.

return cjson.encode({ refusal = refusal(args.bytes, args.queues) })
