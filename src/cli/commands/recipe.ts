import { Command } from 'commander';
import { type JsonFlag, openClient, print } from '../output.js';

export const recipeCommand = new Command('recipe')
  .description("save a completed run, or a batch's latest recipe, to be played with no model")
  .argument('<ID>')
  .option('-o, --out <FILE>', 'where to save it; standard output by default')
  .action(async (id: string, flags: JsonFlag & { out?: string }) => {
    const [client, { saveRecipe, warnOfLimits }, { recipeText }] = await Promise.all([
      openClient(),
      import('../save-recipe.js'),
      import('../../client/recipe-text.js'),
    ]);
    const batch = client.batch(id);
    const recipe = await ((await batch.exists()) ? batch : client.run(id)).recipe();
    warnOfLimits(recipe);
    const text = flags.out ? await saveRecipe(recipe, id, flags.out) : recipeText(recipe, id).trimEnd();
    print(flags, recipe, () => text);
  });
