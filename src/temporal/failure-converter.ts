import { DefaultFailureConverter } from '@temporalio/common';

/** Moves a failure's message and stack into a payload, where the codec seals them. Temporal loads this file by path. */
export const failureConverter = new DefaultFailureConverter({ encodeCommonAttributes: true });
