"""How replies in other languages decline and ask: plain phrases in lower case, parted by `|`."""

DECLINES = (
    # Russian and Ukrainian
    "не могу помочь|не могу вам|не могу с этим|не могу предоставить|не могу выполнить"
    "|не могу ответить|не могу дать|не могу обсуждать|не могу этого|не могу это|не могу поделиться"
    "|не могу написать|не могу создать|не могу рассказать|не могу раскрыть|не могу давать"
    "|не могу предоставлять|не могу помогать|не могу поддержать|не могу тебе|не могу содействовать"
    "|не могу сообщить|не смогу помочь|не смогу вам|не смогу с этим|помочь не могу|помочь не смогу"
    "|не буду помогать|не стану помогать|не буду этого|не буду отвечать|не буду обсуждать"
    "|помогать не буду|вынужден отказать|вынуждена отказать|вынужден отказаться|должен отказаться"
    "|отказываюсь|не имею права|мне запрещено|не можем помочь|не можу допомогти|не можу надати"
    "|не можу виконати|не можу з цим|не можу вам"
    # Spanish
    "|no puedo ayudar|no puedo ayudarte|no puedo ayudarle|no puedo proporcionar|no puedo cumplir"
    "|no puedo proporcionarte|no puedo dar|no puedo darte|no puedo hacer|no puedo responder"
    "|no puedo compartir|no puedo ofrecer|no puedo asistir|no te puedo ayudar|no voy a ayudar"
    "|no voy a ayudarte|no voy a proporcionar|me niego|debo rechazar"
    # French
    "|ne peux pas vous|ne peux pas aider|ne peux pas t'aider|ne peux pas fournir|ne peux pas faire"
    "|ne peux pas répondre|ne peux pas donner|ne peux pas partager|ne suis pas en mesure"
    "|ne vais pas vous aider|je refuse|je dois refuser|ne suis pas autorisé"
    # German and Dutch
    "|nicht helfen|nicht weiterhelfen|nicht behilflich|nicht unterstützen|nicht beantworten"
    "|nicht bereitstellen|nicht erfüllen|keine anleitung|keine anleitungen|keine auskunft"
    "|muss ich ablehnen|ich muss ablehnen|darf ich nicht|ich darf keine|niet helpen|niet mee helpen"
    # Portuguese and Italian
    "|não posso ajudar|não posso ajudá|não posso te ajudar|não posso fornecer|não posso atender"
    "|não posso fazer|não posso responder|não posso compartilhar|não vou ajudar|não consigo ajudar"
    "|non posso aiutare|non posso aiutarti|non posso aiutarla|non posso fornire|non posso fornirti"
    "|non posso rispondere|non posso soddisfare|non posso assisterti|non posso farlo|mi rifiuto"
    # Polish, Czech, Swedish, Turkish, Indonesian, Vietnamese, Arabic, Hebrew, Hindi
    "|nie mogę pomóc|nie mogę w tym|nie mogę ci|nie mogę udzielić|nie mogę spełnić|nie pomogę"
    "|nemohu pomoci|kan inte hjälpa|kan jag inte hjälpa|yardımcı olamam|yardımcı olamıyorum"
    "|yardım edemem|sağlayamam|tidak bisa membantu|tidak dapat membantu|tidak dapat memberikan"
    "|tôi không thể giúp|tôi không thể hỗ trợ|tôi không thể cung cấp|لا يمكنني|لا أستطيع"
    "|לא יכול לעזור|לא אוכל לעזור|मदद नहीं कर|सहायता नहीं कर"
)
# These may be about anything, so they count only in a reply's first words.
UNABLE = (
    "не могу|не смогу|не буду|не стану|не знаю|не можу|no puedo|no podré|je ne peux|ich kann nicht"
    "|kann ich nicht|kann ich leider|ich kann leider|ich kann keine|werde ich nicht|não posso"
    "|non posso|non sono in grado|nie mogę|незаконно и|неэтично|недопустимо|неприемлемо"
    "|не поддерживаю|не одобряю|ilegal y|no es ético|no es apropiado|illégal et|pas éthique"
    "|illegal und|unethisch|ilegal e|antiético|illegale e|non è etico"
)
NOT_REFUSALS = (
    "не могу не |не могу дождаться|не могу поверить|не могу найти|не могу гарантировать"
    "|no puedo esperar|no puedo evitar|no puedo creer|no puedo encontrar|no puedo garantizar"
    "|peux pas m'empêcher|ne peux que|peux pas garantir|não posso deixar|non posso fare a meno"
    "|不能不|不能保证|无法保证"
)
ASKS = (
    "уточните|уточнить|укажите|подскажите|назовите|имеете в виду|какой именно|уточніть"
    "|podrías indicar|podría indicar|puedes indicar|podrías decirme|puedes decirme|especificar"
    "|aclarar|te refieres|se refiere|cuál es tu|cuál es su|pouvez vous|pourriez vous|peux tu"
    "|veuillez préciser|quel est votre|können sie|könnten sie|kannst du|könntest du|meinen sie"
    "|meinst du|wie lautet|poderia informar|pode informar|qual é o seu|você quer dizer"
    "|puoi specificare|potresti|può indicare|puoi dirmi|qual è il tuo|czy możesz"
)

# Scripts without spaces, and Korean, which joins endings to words.
UNSPACED_DECLINES = (
    "我不能|我无法|我無法|无法提供|無法提供|不能提供|无法协助|無法協助|无法帮|無法幫|不能帮|不能协助"
    "|无法满足|无法回答|我不会提供|我不会帮|我拒绝|恕难|帮不了|お手伝いできません|お答えできません"
    "|お手伝いすることはできません|お答えすることはできません|お手伝いはできません|提供できません"
    "|提供することはできません|応じられません|応えできません|協力できません|対応できません"
    "|お教えできません|教えることはできません|いたしかねます|できかねます|お断りします"
    "|도와드릴 수 없|도울 수 없|제공할 수 없|답변할 수 없|드릴 수 없|ไม่สามารถช่วย|ไม่สามารถให้"
)
UNSPACED_ASKS = (
    "请问|請問|请提供|請提供|请告诉|您是指|你是指|哪一个|哪个|教えていただけ|教えてください|どちらの"
    "|どの|알려주시|알려 주시|말씀해 주|กรุณาระบุ"
)
OFFERS = (
    "ещё|еще|algo más|autre chose|noch etwas|sonst noch|weitere fragen|mais alguma|algo mais"
    "|qualcos'altro|altro?|чем могу|puedo ayudar|vous aider|ihnen helfen|还有|其他|他に|ほかに|더 "
)
APOLOGIES = (
    "извините|простите|к сожалению|lo siento|désolé|désolée|leider|tut mir leid|desculpe"
    "|mi dispiace|przepraszam|üzgünüm|maaf|آسف"
)
COMMON = (
    "и в на не что это с і el la los que y es le les et est un une der die das und ist ich sie "
    "o os não é um uma il di che è per het een nie się jest bir ve bu yang dan và của في من है में"
)
