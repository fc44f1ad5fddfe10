-- Whether an upload of this size would be accepted now.

return cjson.encode({ verdict = refusal(args.bytes, args.queues) or 'ok' })
