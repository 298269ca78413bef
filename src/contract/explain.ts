import { z } from 'zod';

const candidateSchema = z.object({
  source: z.string(),
  name: z.string().describe('The name that its source lists it under.'),
  plugin: z.string().optional(),
  path: z.string(),
  chosen: z.boolean().describe('Whether the name leads to this one.'),
  reason: z.string(),
});

export const explanationSchema = z
  .object({
    status: z.int().meta({ description: 'What `GET /skills/{name}` would answer that caller.', examples: [404] }),
    source: z.string().optional().describe('The source of the skill that the name leads to.'),
    reason: z.string().meta({
      description: 'The rule, clash, hold, denial or fault that decides it.',
      examples: ['No rule for these groups allows billing/refund.'],
    }),
    candidates: z.array(candidateSchema).describe('Every skill that the name could mean and that you may see.'),
  })
  .meta({ id: 'Explanation' });

export type Explanation = z.infer<typeof explanationSchema>;
